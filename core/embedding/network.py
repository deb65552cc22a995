"""Loading an encoder and running it. This imports torch, so only jobs import it."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import cores
from intentlab.core.text.normalise import normalise

MAX_TOKENS = 128  # an utterance is cut here
_OPENING = 3  # tokens over which a word's weight in the opening falls to 1/e
_BATCH_TOKENS = {"cpu": 1_536, "cuda": 65_536, "mps": 16_384}

# oneDNN keeps a kernel for each of 1,024 shapes of batch, which in fine-tuning comes to a gigabyte.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "48")


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _has_bfloat16() -> bool:
    """Whether `device()` computes in bfloat16 itself. Emulating it is slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device().type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def is_slow() -> bool:
    """A processor with no bfloat16 takes over twice as long."""
    return device().type == "cpu" and not _has_bfloat16()


def load_encoder(folder: Path) -> tuple[Any, Any]:
    """The tokenizer, and the model on the processor. No pickle is read and no code is fetched."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(cores())
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **safely)
        kind: Any = transformers.MODEL_MAPPING[type(config)]
        model = kind.from_pretrained(
            folder,
            dtype=torch.bfloat16 if _has_bfloat16() else torch.float32,
            use_safetensors=True,
            # Named here, since a configuration could otherwise name a kernel to download and run.
            attn_implementation="sdpa" if kind._supports_sdpa else "eager",
            local_files_only=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
    except MemoryError:
        raise
    except Exception as error:  # each of the libraries below transformers has its own kinds
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"The encoder in {folder} cannot be loaded: {reason}") from error
    return tokenizer, model.get_encoder() if config.is_encoder_decoder else model


@lru_cache(1)
def _frozen(folder: Path) -> tuple[Any, Any]:
    tokenizer, model = load_encoder(folder)
    return tokenizer, model.to(device()).eval()


@torch.inference_mode()
def encode(texts: Sequence[str], folder: Path) -> NDArray[np.float16]:
    """Two unit vectors for each of one or more texts: its meaning and its form.

    The meaning is the usual sentence embedding, the mean of the last layer. It has been trained to
    forget whether a sentence asks who or where, which the middle layers remember, above all in the
    first words' states. The form sums the first, a mean of the opening, and the mean of all.
    """
    tokenizer, model = _frozen(folder)
    tokens = tokenizer(list(map(normalise, texts)), truncation=True, max_length=MAX_TOKENS)
    ids = [each or [0] for each in tokens["input_ids"]]
    order = np.argsort([-len(each) for each in ids], kind="stable")
    vectors = np.empty((len(ids), 2, model.config.hidden_size), np.float16)
    start = 0
    while start < len(order):
        size = _BATCH_TOKENS.get(model.device.type, 4_096) // len(ids[order[start]])
        batch = order[start : start + size]
        vectors[batch] = _pooled(model, [ids[row] for row in batch]).cpu().numpy()
        start += size
    return vectors


def padded(batch: Sequence[Sequence[int]], device: torch.device) -> dict[str, torch.Tensor]:
    """What an encoder is called with."""
    ids = pad_sequence(list(map(torch.tensor, batch)), batch_first=True).to(device)
    lengths = torch.tensor(list(map(len, batch)), device=device)[:, None]
    return {"input_ids": ids, "attention_mask": torch.arange(ids.shape[1], device=device) < lengths}


def _pooled(model: Any, ids: list[list[int]]) -> torch.Tensor:
    inputs = padded(ids, model.device)
    mask = inputs["attention_mask"]
    layers = model(**inputs, output_hidden_states=True).hidden_states
    middle, last = layers[2 * len(layers) // 3].float(), layers[-1].float()
    weights = mask[:, None].float()
    first_word = middle[torch.arange(len(ids)), mask.sum(dim=1).clamp(max=2) - 1]
    places = torch.arange(mask.shape[1], device=model.device)
    opening = weights * torch.exp(-places / _OPENING) * (places > 0)
    form = normalize(first_word) + normalize(torch.cat([opening, weights], 1) @ middle, dim=2).sum(
        1
    )
    return normalize(torch.stack([(weights @ last)[:, 0], form], dim=1), dim=2)
