import numpy as np
import pytest
import torch

from intentlab.core.embedding import encoders
from intentlab.core.embedding.network import load_encoder, padded
from intentlab.core.finetuning import layers
from intentlab.core.jobs import Report
from intentlab.core.models.encoder import Encoder
from intentlab.core.training import runs
from intentlab.core.training.corpus import read_corpus
from intentlab.core.training.plan import Plan
from intentlab.core.training.predictions import TOP, load_predictions
from intentlab.core.training.predictor import Predictor
from intentlab.core.training.train import train


@pytest.mark.parametrize("room", [0, 40_000, 1 << 30])
def test_remembering_gives_what_the_whole_encoder_gives(room, monkeypatch):
    monkeypatch.setattr(layers, "_ROOM", room)
    encoder = load_encoder(encoders.obtain(encoders.ENGLISH, Report()))[1].float()
    remembering, chance = layers.Remembering(encoder, 2), np.random.default_rng(0)
    texts = [tuple(chance.integers(1_000, 9_000, size).tolist()) for size in range(1, 9)]
    for _ in range(8):
        batch = [texts[at] for at in chance.permutation(8)[:3]]
        inputs = padded(batch, encoder.device)
        real = inputs["attention_mask"]
        whole = encoder(**inputs).last_hidden_state
        torch.testing.assert_close(
            remembering.last_states(batch)[real], whole[real], atol=1e-4, rtol=0
        )


def test_a_shortened_encoder_learns_and_reloads(project, load):
    kinds = {"rain": "will it rain in town {}", "pay": "send {} pounds to my landlord"}
    rows = (f"{text.format(n)},{label}\n" for n in range(40) for label, text in kinds.items())
    load("text,label\n" + "".join(rows))
    model = Encoder(encoders.ENGLISH, epochs=3, layers=1, depth=3, blend=False)
    run = train(project.folder, model, Plan(), Report())
    assert run.scores["accuracy"] == 1

    again = Predictor.load(runs.folder_of(project, run.id))
    assert len(again.classifier.encoder.encoder.layer) == 3
    intents, chances = again.top(read_corpus(project).rows, TOP, Report())
    stored = load_predictions(project, run.id)
    assert np.array_equal(intents, stored.intents)
    assert chances == pytest.approx(stored.chances, abs=0.01)
