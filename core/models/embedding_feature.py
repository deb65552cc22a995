"""The `embedding` feature set: the principal components of a frozen sentence encoder's vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from intentlab.core.embedding import encoders
from intentlab.core.embedding.embed import embed
from intentlab.core.jobs import Report
from intentlab.core.models.feature_model import FeatureModel
from intentlab.core.training.dataset import Dataset
from intentlab.core.training.rows import Indexes, Rows, Scores

_ARRAYS, _NAME = "embedding.safetensors", "encoder.txt"
_SAMPLE = 10_000  # rows that the components are found from
_CHUNK = 20_000  # rows embedded at a time


@dataclass(frozen=True)
class Embedded:
    encoder: str
    folder: Path  # the encoder's
    mean: Scores
    axes: Scores
    remember: bool = False  # a project's texts are cached, but not those given to a saved model

    @classmethod
    def fit(cls, name: str, data: Dataset, options: FeatureModel, report: Report) -> Self:
        encoder = encoders.or_default(data.encoder, data.language)
        folder = encoders.obtain(encoder, report)
        texts = data.rows.texts_at(data.train[:: len(data.train) // _SAMPLE + 1])
        x = embed(texts, folder, report).reshape(len(texts), -1).astype(np.float32)
        mean = x.mean(axis=0)
        x -= mean
        variances, vectors = np.linalg.eigh(x.T @ x / len(x))
        spread = np.sqrt(variances[-options.components :].sum()) or np.float32(1)
        axes = np.ascontiguousarray(vectors[:, -options.components :] / spread)
        return cls(encoder, folder, mean, axes, remember=True)

    def matrix(self, rows: Rows, at: Indexes, report: Report) -> Scores:
        points = np.empty((len(at), self.axes.shape[1]), np.float32)
        for start in range(0, len(at), _CHUNK):
            texts = rows.texts_at(at[start : start + _CHUNK])
            x = embed(texts, self.folder, report, remember=self.remember).reshape(len(texts), -1)
            points[start : start + _CHUNK] = (x - self.mean) @ self.axes
        return points

    def save(self, folder: Path) -> None:
        (folder / _NAME).write_text(self.encoder, encoding="utf-8")
        save_file({"mean": self.mean, "axes": self.axes}, folder / _ARRAYS)

    @classmethod
    def load(cls, name: str, folder: Path) -> Self:
        encoder, arrays = (folder / _NAME).read_text(encoding="utf-8"), load_file(folder / _ARRAYS)
        return cls(encoder, encoders.find_beside(encoder, folder), arrays["mean"], arrays["axes"])
