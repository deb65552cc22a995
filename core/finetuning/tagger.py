"""The network: an encoder reads each utterance once, and a GRU reads their vectors in order.

Showing the encoder each utterance's neighbours too would cost four times as much.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from intentlab.core.embedding.network import MAX_TOKENS, device, load_encoder, padded
from intentlab.core.finetuning.layers import (
    Remembering,
    Tokens,
    freeze_under,
    is_separable,
    keep_lowest,
)
from intentlab.core.jobs import Report
from intentlab.core.text.normalise import normalise
from intentlab.core.training.rows import Rows, Scores

_UNITS = 192  # of the GRU, each way
_BATCH_TOKENS = 2_048
_WASTE = 192  # padding tokens that cost as much as one more call of the encoder
_SHAPE, _HEAD, _TUNED = "tagger.json", "head.safetensors", "tuned"


@dataclass(frozen=True)
class Shape:
    parents: list[int]  # for each class, a number that it shares with its siblings
    speakers: list[str]  # those worth knowing by name
    context: bool


class Head(nn.Module):
    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        self.parents = shape.parents
        self.dropout = nn.Dropout(0.1)
        self.norm = nn.LayerNorm(width)
        self.gru = None
        if shape.context:
            self.speaker = nn.Embedding(len(shape.speakers) + 1, 16)
            self.turn = nn.Embedding(4, 16)  # whether the speaker changes before it, and after it
            self.gru = nn.GRU(width + 32, _UNITS, bidirectional=True)
            width += 32 + 2 * _UNITS
        self.classes = nn.Linear(width, len(shape.parents))
        self.families = nn.Linear(width, max(shape.parents) + 1)  # siblings learn from each other
        for layer in (self.classes, self.families):
            nn.init.zeros_(layer.weight)

    def forward(self, vectors: Tensor, speakers: Tensor, turns: Tensor, sizes: list[int]) -> Tensor:
        """`sizes` are the lengths of the sequences that `vectors` holds one after another."""
        x = self.dropout(self.norm(vectors))
        if self.gru is not None:
            x = torch.cat([x, self.speaker(speakers), self.turn(turns)], dim=1)
            read, _ = self.gru(pack_sequence(list(x.split(sizes)), enforce_sorted=False))
            x = torch.cat([x, self.dropout(torch.cat(unpack_sequence(read)))], dim=1)
        scores: Tensor = self.classes(x) + self.families(x)[:, self.parents]
        return scores


def _by_length(tokens: Tokens) -> tuple[int, Tokens]:
    return len(tokens), tokens


class Tagger(nn.Module):
    def __init__(self, folder: Path, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.tokenizer, self.encoder = load_encoder(folder)
        if device().type == "cpu":  # where the fused kernel's backward pass is a third of a step
            self.encoder.set_attn_implementation("eager")
        self.head = Head(self.encoder.config.hidden_size, shape)
        self.remembering: Remembering | None = None
        self.to(device())

    def tune_only(self, layers: int, depth: int) -> None:
        """Keep the lowest `depth` layers, and freeze what lies under the top `layers` of them."""
        if depth < self.encoder.config.num_hidden_layers:
            keep_lowest(self.encoder, depth)
        freeze_under(self.encoder, layers)
        if layers < depth and is_separable(self.encoder):
            self.round_weights()  # now, so that what is remembered stays true
            self.remembering = Remembering(self.encoder, layers)

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        found = self.tokenizer(list(map(normalise, texts)), truncation=True, max_length=MAX_TOKENS)
        return [tuple(tokens) or (0,) for tokens in found["input_ids"]]

    def read_ahead(self, tokens: Sequence[Tokens], report: Report) -> None:
        """Fill the memory of the frozen layers in large batches, which is quicker than in steps."""
        if self.remembering is None:
            return
        self.eval()
        batches = self._batches(sorted(set(filter(None, tokens)), key=_by_length))
        for done, batch in enumerate(batches):
            if self.remembering.room <= 0 or report.stopping():
                break
            report.progress(done, len(batches), "Reading the utterances")
            self.remembering.read(batch)

    def forward(self, rows: Rows, tokens: Sequence[Tokens]) -> Tensor:
        follows = rows.follows() if self.shape.context else np.zeros(len(rows), np.bool_)
        speaking = np.array(rows.speakers, object)
        changes = follows & (speaking != np.roll(speaking, 1))
        known = {name: number for number, name in enumerate(self.shape.speakers, 1)}
        scores: Tensor = self.head(
            self._embed(tokens),
            torch.tensor([known.get(name or "", 0) for name in rows.speakers], device=device()),
            torch.tensor(changes + 2 * np.roll(changes, -1), device=device()),
            np.diff(np.flatnonzero(~follows), append=len(rows)).tolist(),
        )
        return scores

    def scores(self, rows: Rows) -> Scores:
        self.eval()
        with torch.no_grad():
            scores: Scores = self(rows, self.tokenise(rows.texts)).cpu().numpy()
        return scores

    def _embed(self, tokens: Sequence[Tokens]) -> Tensor:
        distinct = sorted(set(tokens), key=_by_length)
        vectors = torch.cat([self._pooled(batch) for batch in self._batches(distinct)])
        places = {each: place for place, each in enumerate(distinct)}
        return vectors[[places[each] for each in tokens]]

    def _batches(self, ascending: list[Tokens]) -> list[list[Tokens]]:
        """Prediction pads nothing, so that an answer does not depend on the rows beside it."""
        batches: list[list[Tokens]] = []
        padding = 0
        for length, group in groupby(ascending, len):
            for tokens in group:
                last = batches[-1] if batches else []
                padding += len(last) * (length - len(last[-1])) if last else 0
                full = (len(last) + 1) * length > _BATCH_TOKENS
                if not last or full or padding > _WASTE * self.training:
                    batches.append([])
                    padding = 0
                batches[-1].append(tokens)
        return batches

    def _pooled(self, batch: list[Tokens]) -> Tensor:
        inputs = padded(batch, device())
        if self.remembering:
            states = self.remembering.last_states(batch)
        else:
            states = self.encoder(**inputs).last_hidden_state
        mask = inputs["attention_mask"][..., None]
        return (states.float() * mask).sum(dim=1) / mask.sum(dim=1)

    def round_weights(self) -> None:
        """To the half precision that they are saved in, so that a reloaded model is this one."""
        for weights in self.encoder.parameters():
            weights.data = weights.data.bfloat16().to(weights.dtype)

    def save(self, folder: Path) -> None:
        halved = {
            name: weights.bfloat16() if weights.is_floating_point() else weights
            for name, weights in self.encoder.state_dict().items()
        }
        self.encoder.save_pretrained(folder / _TUNED, state_dict=halved)
        self.tokenizer.save_pretrained(folder / _TUNED)
        save_file({n: w.cpu().clone() for n, w in self.head.state_dict().items()}, folder / _HEAD)
        (folder / _SHAPE).write_text(json.dumps(asdict(self.shape)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        tagger = cls(folder / _TUNED, Shape(**json.loads((folder / _SHAPE).read_bytes())))
        tagger.head.load_state_dict(load_file(folder / _HEAD))
        return tagger
