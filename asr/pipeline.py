"""Decoding, recognising and storing at once, with only a few stretches in memory.

This thread decodes and cuts, the executor recognises, and words are stored in the order of the
audio. The queue runs on from one file into the next, so short files also fill every core.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from intentlab.asr import corrections, engines, models, passes, recordings, waves
from intentlab.asr.activity import without_bleed
from intentlab.asr.catalogue import MANY, SpeechModel
from intentlab.asr.decode import Decoder, Facts, mixed, probe
from intentlab.asr.passes import Pass
from intentlab.asr.recordings import DONE, PARTIAL, TRUNCATED, Recording
from intentlab.asr.samples import Samples
from intentlab.asr.stretches import Cutter, Stretch
from intentlab.asr.transcribe import FAILED, LAST_MODEL, SKIPPED, Item, Outcome, Request
from intentlab.asr.transcript import Transcript
from intentlab.core.exceptions import UserError, explain
from intentlab.core.files import digest_of
from intentlab.core.jobs import Report
from intentlab.core.store.project import VISIBLE, Project, is_project
from intentlab.core.store.utterances import Word
from intentlab.core.text.normalise import LANGUAGES, guess_language
from intentlab.core.wording import clock, count

_AHEAD = 2  # stretches queued for each worker


@dataclass
class _File:
    item: Item
    recording: Recording
    facts: Facts
    decoder: Decoder
    transcript: Transcript
    title: str
    shown: float = 0  # seconds of progress


@dataclass(frozen=True)
class _Piece:
    channel: int
    stretch: Stretch
    words: Future[list[Word]]


class Pipeline:
    def __init__(
        self,
        request: Request,
        model: SpeechModel,
        task: engines.Task,
        executor: Executor,
        lanes: int,
        report: Report,
    ) -> None:
        self._request, self._model, self._task = request, model, task
        self._executor, self._room, self._report = executor, _AHEAD * lanes, report
        self._way = Pass(models.reference(model), request.settings)
        self._queue: deque[tuple[_File, _Piece | None]] = deque()  # None ends a file
        self._begun: dict[int, _File] = {}
        self._outcomes: dict[Item, Outcome] = {}
        self._phrases: list[corrections.Phrase] = []

    def run(self, folder: Path, items: list[Item], ready: Future[None]) -> list[Outcome]:
        """`ready` is done once the model has loaded."""
        items = list(dict.fromkeys(items))
        for item in items:
            if isinstance(item, Path):
                with self._survived(item):
                    probe(item)
        good = [item for item in items if item not in self._outcomes]
        if good:
            ready.result()
            if self._request.settings.bias:
                self._gather_phrases(folder)
            with Project(folder, create=True) as project, _alone(project):
                self._work(project, good)
        return [self._outcomes[item] for item in items if item in self._outcomes]

    def _gather_phrases(self, folder: Path) -> None:
        if is_project(folder):
            with Project(folder) as project:
                self._phrases = corrections.phrases(project, [*recordings.load(project).values()])
        if not self._phrases:
            raise UserError("The project has no corrected text to bias with. Correct some first.")

    def _work(self, project: Project, items: list[Item]) -> None:
        recordings.sweep(project)
        self._task = replace(self._task, likely_language=project.language)
        try:
            for number, item in enumerate(items, 1):
                place = f" ({number} of {len(items)})" if len(items) > 1 else ""
                file = None
                with self._survived(item):
                    file = None if self._report.stopping() else self._open(project, item, place)
                if file:
                    self._feed(file)
            self._store(room=0)
        finally:
            for _, piece in self._queue:
                if piece:
                    piece.words.cancel()
        for file in self._begun.values():
            if file.item not in self._outcomes:
                remark = "Stopped there. Transcribing it again carries on."
                self._conclude(file, PARTIAL, min(file.transcript.reached), remark)

    def _open(self, project: Project, item: Item, place: str) -> _File | None:
        recording = _recording_of(project, item)
        begun, done = passes.unfinished(recording), passes.finished(project, recording)
        if recording.source in self._begun or self._redundant(recording, done):
            remark = f"{recording.name} is already transcribed. To do it over, use --again."
            self._tell(Outcome(item, recording.name, SKIPPED, recording.source, remark=remark))
            return None
        facts = probe(recording.path)
        channels = 2 if self._request.settings.channels and facts.channels == 2 else 1
        if self._request.settings.channels and channels == 1:
            found = count(facts.channels, "channel")
            self._report.note(f"{recording.name} has {found}, so it is taken as one speaker.")
        resume = bool(begun and begun.same_way(self._way) and not self._request.again)
        project.set_setting(LAST_MODEL, self._way.model)
        transcript = Transcript(project, recording, self._way, channels, resume=resume)
        title = f"Transcribing {recording.name}{place}"
        file = _File(item, recording, facts, Decoder(recording.path), transcript, title)
        self._begun[recording.source] = file
        self._report.partial(Outcome(item, recording.name, PARTIAL, recording.source))
        return file

    def _redundant(self, recording: Recording, done: list[Pass]) -> bool:
        if self._request.again or recording.status == PARTIAL or not done:
            return False
        # Any model will do for someone who named none.
        way = self._way if self._request.model else replace(self._way, model=done[-1].model)
        return done[-1].same_way(way)

    def _feed(self, file: _File) -> None:
        longest = engines.ENGINES[self._task.engine].longest
        cutters = [Cutter(longest, since, file.facts.seconds) for since in file.transcript.reached]
        for channels in _blocks(file, apart=len(cutters) == 2):
            for channel, cutter in enumerate(cutters):
                self._submit(file, channel, cutter.feed(channels[channel]))
            if not self._queue:  # silence is being skipped, or what was done before
                self._progress(file, file.decoder.seconds)
            self._store(self._room)
            if self._report.stopping() or not file.transcript.wanted:
                return
        for channel, cutter in enumerate(cutters):
            self._submit(file, channel, cutter.finish())
        self._queue.append((file, None))
        self._store(self._room)

    def _submit(self, file: _File, channel: int, stretches: Iterator[Stretch]) -> None:
        for stretch in stretches:
            span = stretch.since, stretch.until
            phrases = corrections.elsewhere(self._phrases, file.recording.source, *span)
            task = replace(self._task, audio=stretch.audio, phrases=phrases)
            words = self._executor.submit(engines.recognise, task)
            self._queue.append((file, _Piece(channel, stretch, words)))

    def _store(self, room: int) -> None:
        """Store what is ready, and wait until no more than `room` stretches are queued."""
        while self._queue and not self._report.stopping():
            file, piece = self._queue[0]
            if piece and not piece.words.done():
                if len(self._queue) <= room:
                    return
                wait([piece.words], timeout=0.2)
                continue
            self._queue.popleft()
            if not file.transcript.wanted:
                continue
            if piece:
                file.transcript.add(piece.channel, piece.stretch, piece.words.result())
                self._settle_language(file)
                self._progress(file, max(file.transcript.reached))
            else:
                self._finish(file)

    def _progress(self, file: _File, seconds: float) -> None:
        total = file.facts.seconds or 0
        file.shown = min(max(file.shown, seconds), total)
        self._report.progress(file.shown, total, file.title)

    def _settle_language(self, file: _File) -> None:
        """The project's first source decides its language."""
        project = file.transcript.project
        if project.setting("language") and project.value(
            f"SELECT 1 FROM utterances WHERE {VISIBLE} AND source != ? LIMIT 1",
            file.recording.source,
        ):
            return
        if min(file.transcript.reached) > 60 and project.setting("language"):
            return
        rows = project.execute(f"SELECT text FROM utterances WHERE {VISIBLE} LIMIT 200")
        if texts := [text for (text,) in rows]:
            stated = self._model.language
            language = guess_language(texts) if stated in ("", MANY) else stated
            project.set_setting("language", language if language in LANGUAGES else "other")

    def _finish(self, file: _File) -> None:
        decoder, remarks = file.decoder, []
        file.transcript.finish(decoder.seconds, truncated=decoder.truncated)
        if decoder.truncated:
            remarks.append(f"The file is truncated: it breaks off at {clock(decoder.seconds)}.")
        if decoder.damaged:
            remarks.append(f"{count(decoder.damaged, 'damaged packet')} had to be skipped.")
        if not file.transcript.utterances:
            remarks.append("No speech was found.")
        self._progress(file, file.facts.seconds or 0)
        self._conclude(
            file, TRUNCATED if decoder.truncated else DONE, decoder.seconds, " ".join(remarks)
        )

    def _conclude(self, file: _File, status: str, seconds: float, remark: str) -> None:
        recording, utterances = file.recording, file.transcript.utterances
        self._tell(
            Outcome(
                file.item, recording.name, status, recording.source, utterances, seconds, remark
            )
        )

    def _tell(self, outcome: Outcome) -> None:
        self._outcomes[outcome.item] = outcome
        self._report.partial(outcome)

    @contextmanager
    def _survived(self, item: Item) -> Iterator[None]:
        """A bad file fails alone."""
        try:
            yield
        except (UserError, OSError) as error:
            name = item.name if isinstance(item, Path) else f"Source {item}"
            self._tell(Outcome(item, name, FAILED, remark=explain(error) or str(error)))


def _blocks(file: _File, *, apart: bool) -> Iterator[Samples]:
    """A row for each channel to recognise. The same pass leaves the timeline its waveform."""
    latest: deque[Samples] = deque(maxlen=1)

    def noted(block: Samples) -> Samples:
        latest.append(block)
        return block

    for mono in waves.keeping(file.recording, mixed(map(noted, file.decoder.stereo()))):
        yield without_bleed(latest[0]) if apart else mono[None]


def _recording_of(project: Project, item: Item) -> Recording:
    """The recording that `item` is or, being new, becomes."""
    if isinstance(item, Path):
        digest = digest_of(item)
        known = recordings.find(project, digest) or recordings.holding(project, item)
        if known and not known.path.is_file():
            recordings.attach(project, known.source, item)
        item = known.source if known else recordings.add(project, item, digest, probe(item).seconds)
    recording = recordings.get(project, item)
    if recording is None:
        raise UserError("That recording is no longer in the project.")
    if not recording.path.is_file():
        raise UserError(f"The audio of {recording.name} is missing. Relink it first.")
    return recording


@contextmanager
def _alone(project: Project) -> Iterator[None]:
    try:
        with FileLock(project.folder / ".transcribe.lock", timeout=2):
            yield
    except Timeout as error:
        raise UserError(
            f"{project.name} is already being transcribed. Wait for that to end."
        ) from error
