"""Finding, downloading and running the smallest real encoder, and the cache of its embeddings."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from intentlab.core.embedding import cache, encoders, network
from intentlab.core.embedding.embed import embed, sentence_vectors
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report

TEXTS = ["Where is my card?", "My card has not arrived", "Who wrote Hamlet?", "", "予約を 取り消す"]


@pytest.fixture(scope="module")
def encoder():
    return encoders.obtain(encoders.ENGLISH, Report())


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the network."""
    seen, encode = [], network.encode
    monkeypatch.setattr(network, "encode", lambda t, f: seen.extend(t) or encode(t, f))
    return seen


def test_embeddings_are_the_mean_of_the_last_layer_whatever_the_batch(encoder):
    tokenizer, model = network.load_encoder(encoder)
    model.float()
    texts = [*TEXTS[:4], "word " * 500]
    with torch.inference_mode():
        inputs = [tokenizer(t, return_tensors="pt", truncation=True, max_length=128) for t in texts]
        slow = np.stack([model(**each).last_hidden_state[0].mean(0).numpy() for each in inputs])
    slow /= np.linalg.norm(slow, axis=1, keepdims=True)
    assert np.sum(slow * sentence_vectors(texts, encoder, Report()), axis=1).min() > 0.998
    alone = np.concatenate([network.encode([text], encoder) for text in texts]).astype(float)
    assert np.sum(alone * embed(texts, encoder, Report()), axis=2).min() > 0.998


def test_only_new_text_is_encoded(encoder, encoded):
    first = embed(TEXTS + TEXTS, encoder, Report())
    assert sorted(encoded) == sorted(TEXTS)
    encoded.clear()
    second = embed(["Who wrote Macbeth?", *TEXTS], encoder, Report())
    assert encoded == ["Who wrote Macbeth?"]
    assert np.array_equal(second[1:], first[: len(TEXTS)])


def test_a_damaged_cache_is_started_afresh(encoder):
    first, stored = embed(TEXTS, encoder, Report()), cache.Cache(encoder)
    stored.path.write_bytes(b"rubbish" * 5_000)
    assert np.array_equal(embed(TEXTS, encoder, Report()), first)
    assert stored.missing(TEXTS) == 0


def test_work_goes_on_where_there_can_be_no_cache(encoder, home):
    home.write_text("a file, where the folder should be")
    assert embed(TEXTS, encoder, Report()).shape == (len(TEXTS), 2, 384)


def test_the_oldest_embeddings_make_room(encoder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_TEXTS", 2)
    for text in TEXTS[:3]:
        embed([text], encoder, Report())
    assert [cache.Cache(encoder).missing([text]) for text in TEXTS[:3]] == [1, 0, 0]


def test_the_encoder_follows_the_language_until_one_is_chosen(project, encoder):
    assert encoders.encoder_of(project) == encoders.ENGLISH
    project.set_setting("language", "ja")
    assert encoders.encoder_of(project) == encoders.MULTILINGUAL
    encoders.set_encoder(project, f" {encoder} ")
    assert encoders.find(encoders.encoder_of(project)) == encoder.resolve()
    for nonsense in ("not a name", str(project.folder), "/no/such/folder"):
        with pytest.raises(UserError):
            encoders.set_encoder(project, nonsense)
    assert encoders.encoder_of(project) == str(encoder.resolve())


def test_a_copy_is_the_same_encoder_and_a_broken_one_is_explained(encoder, tmp_path):
    encoders.copy_encoder(encoder, tmp_path)
    copy = encoders.find_beside("nobody/nothing", tmp_path)
    assert encoders.identity(copy) == encoders.identity(encoder)
    os.truncate(copy / "model.safetensors", 1_000)
    assert encoders.identity(copy) != encoders.identity(encoder)
    with pytest.raises(UserError, match="cannot be loaded"):
        network.load_encoder(copy)
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(UserError, match="not on this computer"):
        encoders.find_beside("nobody/nothing", tmp_path)


def test_an_encoder_that_needs_its_own_code_is_refused(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "custom")
    own = {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(own))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match="cannot be loaded"):
        network.load_encoder(folder)
    assert not (tmp_path / "ran").exists()


def test_cached_embeddings_need_no_heavy_library(encoder):
    embed(["hello"], encoder, Report())
    script = (
        "import sys; from intentlab.core.embedding import embed, encoders;"
        "from intentlab.core.learning import doubts, service, simulate;"
        "embed.embed(['hello'], encoders.find(encoders.ENGLISH), embed.Report());"
        "print(*{'torch', 'transformers', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
