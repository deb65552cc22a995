"""The map's job: fit a projection once, then keep every utterance placed without a refit."""

import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from intentlab.core.embedding import encoders
from intentlab.core.embedding.embed import sentence_vectors
from intentlab.core.exceptions import UserError
from intentlab.core.files import replacing
from intentlab.core.jobs import Report
from intentlab.core.map.points import COMPONENTS, EMBEDDING, Choice, Placed, Points
from intentlab.core.projection.base import Method, Projection
from intentlab.core.store.project import AMONG, Project, id_list
from intentlab.core.store.snapshot import Ids, Snapshot
from intentlab.core.training.rows import Scores

if TYPE_CHECKING:
    from intentlab.core.map.layout import Layout

_VERSION = 1  # of what the cache holds
_SAMPLE = 30_000  # utterances that a fit reads
_CHUNK = 2_048  # utterances placed at a time
_OUTGROWN = 0.1  # a fit that knew a smaller share of the project no longer describes it
_UNSAVED = 0.001  # a smaller share of the project is quicker to place again than to save
_STEPS_A_FRAME = 10


@dataclass(frozen=True)
class CaughtUp:
    """Every utterance has its place."""


@dataclass(frozen=True)
class NeedsEncoder:
    """The embedding cannot be computed until the user has this encoder downloaded."""

    encoder: str


def serve(folder: Path, choice: Choice, refit: bool, held: int, report: Report) -> NeedsEncoder:
    """Stay, and catch up with the project at each request in the inbox.

    Its partial results are whole `Points`, which replace all earlier ones, `Placed` and `CaughtUp`.
    `held` is the `checksum` of the points that the caller has, which are then not sent again.
    """
    with Project(folder) as project:
        placer = Placer(project, choice, report, refit=refit)
        if placer.points.checksum() != held:
            report.partial(placer.points)
        while (need := placer.catch_up()) is None:
            report.partial(CaughtUp())
            report.inbox.get()
            while not report.inbox.empty():
                report.inbox.get()
    return need


class Placer:
    def __init__(self, project: Project, choice: Choice, report: Report, *, refit: bool) -> None:
        self._project, self._choice, self._report = project, choice, report
        self.snapshot = Snapshot(project)
        self.points = Points.none(choice) if refit else Points.cached(project.folder, choice)
        self._fit_file = choice.file(project.folder, "fit")
        self._fit_bytes = b""
        with suppress(OSError):
            self._fit_bytes = self._fit_file.read_bytes()
        self._fitted: Projection | Layout | None = None  # loaded only if a text is new
        self._encoder = Path()
        self._basis = ""  # what the fit depends on, apart from the texts
        self._checked = np.zeros(0, np.bool_)  # by id: whether the text is the one that was placed
        self._unsaved = 0

    def catch_up(self) -> NeedsEncoder | None:
        """Place whatever is new or edited. Only a missing or outgrown fit is made again."""
        basis = self._project.language
        if self._choice.projection == EMBEDDING:
            name = encoders.or_default(encoders.encoder_of(self._project), basis)
            if (encoder := encoders.find(name)) is None:
                return NeedsEncoder(name)
            self._encoder, basis = encoder, encoders.identity(encoder)
        changed, ids = self.snapshot.sync().utterances, self.snapshot.ids
        if not len(ids):
            return None
        self._checked.resize(len(self.snapshot.source), refcheck=False)
        self._checked[slice(None) if changed is None else changed] = False

        first, self._basis = basis != self._basis, basis
        if (first and self.points.seal != self._seal()) or (
            np.mean(ids <= self.points.newest) < _OUTGROWN
        ):
            self._fit(ids)
        self._place(ids[~self._checked[ids]])
        if self._unsaved > _UNSAVED * len(ids):
            self._save()
        return None

    def _fit(self, ids: Ids) -> None:
        self.points, self._checked[:] = Points.none(self._choice), False
        self._report.partial(self.points)
        self._report.progress(0, 0, "Fitting the projection")
        sample, texts = self._texts(_shuffled(ids)[:_SAMPLE])
        if self._choice.projection == EMBEDDING:
            self._fitted = self._lay_out(dict(zip(texts, sample.tolist(), strict=True)))
        else:
            method = Method(self._choice.projection, COMPONENTS, self._choice.window)
            self._fitted = Projection.fit(texts, self._project.language, method)
            self.points.explained = self._fitted.explained
        self._fit_bytes = b""
        with suppress(OSError, UserError, SafetensorError):  # a read-only project has a map too
            self._fit_file.parent.mkdir(exist_ok=True)
            with replacing(self._fit_file) as draft:
                self._fitted.save(draft)
                self._fit_bytes = draft.read_bytes()
        self.points.newest, self.points.seal = int(ids.max()), self._seal()
        self._report.partial(self.points)
        self._save()

    def _lay_out(self, utterances: dict[str, int]) -> "Layout":
        from intentlab.core.map.layout import LANDMARKS, STEPS, Layout, settle

        texts = _shuffled(np.array(list(utterances), object))[:LANDMARKS].tolist()
        ids = np.array([utterances[text] for text in texts])
        vectors = sentence_vectors(texts, self._encoder, self._report)
        for step, places in enumerate(settle(vectors)):
            self._report.progress(step, STEPS, "Laying out the map")
            if step % _STEPS_A_FRAME == 0:
                self._report.partial(Placed(ids, places, np.zeros_like(ids)))
        self.points.put(Placed(ids, places, np.zeros_like(ids)))
        return Layout(vectors, places)

    def _place(self, ids: Ids) -> None:
        """In random order, so that the whole picture is there from the first points on."""
        self.points.reach(ids)
        waiting = _shuffled(ids)
        for start in range(0, len(waiting), _CHUNK):
            chunk, texts = self._texts(waiting[start : start + _CHUNK])
            digests = _digests(texts)
            (stale,) = np.nonzero(digests != self.points.digests[chunk])
            if len(stale):
                self._report.progress(start, len(waiting), "Placing the utterances")
                found = self._project_texts([texts[at] for at in stale])
                self.points.put(placed := Placed(chunk[stale], found, digests[stale]))
                self._report.partial(placed)
                self._unsaved += len(stale)
        self._checked[ids] = True

    def _project_texts(self, texts: list[str]) -> Scores:
        if self._fitted is None:
            self._fitted = self._load_fit()
        if isinstance(self._fitted, Projection):
            return self._fitted.project(texts)
        return self._fitted.place(sentence_vectors(texts, self._encoder, Report()))

    def _load_fit(self) -> "Projection | Layout":
        """From the bytes read at the start, since another process may have refitted by now."""
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            (copy := Path(folder) / "fit").write_bytes(self._fit_bytes)
            if self._choice.projection != EMBEDDING:
                return Projection.load(copy)
            from intentlab.core.map.layout import Layout

            return Layout.load(copy)

    def _texts(self, ids: Ids) -> tuple[Ids, list[str]]:
        """Those of `ids` that still exist, and their texts."""
        query = f"SELECT id, text FROM utterances WHERE id {AMONG}"
        rows = self._project.execute(query, id_list(ids.tolist())).fetchall()
        return np.array([row[0] for row in rows], np.int64), [row[1] for row in rows]

    def _seal(self) -> int:
        return 1 + zlib.crc32(self._fit_bytes, zlib.crc32(f"{_VERSION} {self._basis}".encode()))

    def _save(self) -> None:
        self._unsaved = 0
        if self._fit_bytes:
            file = self._choice.file(self._project.folder, "points")
            with suppress(UserError, SafetensorError), replacing(file) as draft:
                self.points.save(draft)


def _shuffled(ids: Ids) -> Ids:
    return np.random.default_rng(0).permutation(ids)


def _digests(texts: list[str]) -> NDArray[np.int64]:
    return np.array([1 + zlib.crc32(text.encode()) for text in texts], np.int64)
