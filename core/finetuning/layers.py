"""An encoder's layers: which are kept, which are tuned, and which need read a text only once."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from intentlab.core.embedding.network import padded

Tokens = tuple[int, ...]
# In these a layer does not know its place, so any run of layers is an encoder too.
_SEPARABLE = ("bert", "mpnet", "roberta", "xlm-roberta")
_ROOM = 1 << 30  # bytes of states; texts past it are read again each time


def is_separable(encoder: Any) -> bool:
    return encoder.config.model_type in _SEPARABLE


def keep_lowest(encoder: Any, depth: int) -> None:
    del encoder.encoder.layer[depth:]
    encoder.config.num_hidden_layers = len(encoder.encoder.layer)


def freeze_under(encoder: Any, tuned: int) -> None:
    """Leave what lies under the top layers as it is, which spares its backward pass."""
    # Most of a small encoder's weights are word vectors, which labels are too few for.
    encoder.get_input_embeddings().requires_grad_(False)
    depth = encoder.config.num_hidden_layers
    for stack in encoder.modules():
        if isinstance(stack, nn.ModuleList) and tuned < len(stack) == depth:
            encoder.requires_grad_(False)
            stack[-tuned:].requires_grad_(True)
            break


class Remembering:
    """Runs a separable encoder, and remembers what its frozen layers make of each text."""

    def __init__(self, encoder: Any, tuned: int) -> None:
        self._encoder, self._tuned = encoder, tuned
        self._known: dict[Tokens, Tensor] = {}
        self.room = _ROOM
        self.seconds = 0.0  # spent in the frozen layers

    def last_states(self, batch: Sequence[Tokens]) -> Tensor:
        new = self.read(batch)
        states = [new[each] if each in new else self._known[each] for each in batch]
        below = pad_sequence(states, batch_first=True)
        with (
            self._only(slice(-self._tuned, None)),
            self._encoder.embeddings.register_forward_hook(lambda *_: below),
        ):
            last: Tensor = self._encoder(**padded(batch, below.device)).last_hidden_state
        return last

    def read(self, batch: Sequence[Tokens]) -> dict[Tokens, Tensor]:
        """The frozen layers' states for those texts that were not known."""
        if not (batch := [tokens for tokens in batch if tokens not in self._known]):
            return {}
        start = time.perf_counter()
        with self._only(slice(-self._tuned)), torch.no_grad():
            states = self._encoder(**padded(batch, self._encoder.device)).last_hidden_state
        found = {tokens: row[: len(tokens)] for tokens, row in zip(batch, states, strict=True)}
        if self.room > 0:
            self.room -= states.nbytes
            self._known |= found
        self.seconds += time.perf_counter() - start
        return found

    @contextmanager
    def _only(self, part: slice) -> Iterator[None]:
        stack = self._encoder.encoder
        whole = stack.layer
        stack.layer = whole[part]
        try:
            yield
        finally:
            stack.layer = whole
