"""The edits that keys and the mouse make on the timeline, and what is selected after each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from intentlab.asr import relink
from intentlab.core.exceptions import UserError
from intentlab.core.store import segments, utterances
from intentlab.core.store.pieces import Piece
from intentlab.core.wording import clock, count
from intentlab.gui.dialogs import ask_files, ask_folder, ask_text
from intentlab.gui.session import Session
from intentlab.gui.timeline.playhead import playhead_of
from intentlab.gui.timeline.track import Track
from intentlab.gui.timeline.transport import Transport

_DRAWN = 4.0  # seconds at most, for an utterance that is added by key


class Editing:
    def __init__(self, session: Session, track: Track, transport: Transport) -> None:
        self._session, self._track, self._transport = session, track, transport
        self._playhead = playhead_of(session)

    def split(self) -> None:
        current, now = self._current(), self._playhead.seconds
        at_word = [each.first for each in Piece.of(current).placed if each.word.start == now]
        if current.start is None or not at_word:
            self._edit(segments.split_at_time, current.id, now)
        else:
            self._edit(segments.split_at_word, current.id, at_word[0])

    def merge(self) -> None:
        before = self._current()
        self._edit(segments.merge, self._session.selection.ids.tolist())
        if (after := self._session.current()) and after.note and after.note != before.note:
            self._session.tell(f"Flagged: {after.note}")

    def move_boundary(self, utterance: int, seconds: float, *, end: bool) -> None:
        seconds = min(seconds, self._track.seconds)
        self._session.edit(segments.move_boundary, utterance, seconds, end=end)

    def boundary_to_playhead(self, *, end: bool) -> None:
        current, now = self._current(), self._playhead.seconds
        if (span := self._track.regions.span(current.id)) is None:
            raise UserError("This utterance has no audio.")
        if now <= span[0] if end else now >= span[1]:
            raise UserError("An utterance must start before it ends. Move the playhead first.")
        self.move_boundary(current.id, now, end=end)

    def draw(self, start: float, end: float, done: Callable[[], object] = lambda: None) -> None:
        """Ask for the words of a stretch, while it plays if it can."""
        session, source = self._session, self._track.source

        def store(text: str) -> None:
            new = session.store(segments.draw, source, start, end, text)
            session.sync()
            self._transport.select([new], new)

        prompt = f"What is said from {clock(start)} to {clock(end)}? F5 plays it again."
        dialog = ask_text(session.window, "Add an utterance", prompt, "", "Add", store)
        play = partial(session.attempt, partial(self._transport.play, start, end))
        dialog.addAction("Play", "F5").triggered.connect(lambda: play())
        dialog.finished.connect(self._transport.stop)
        dialog.finished.connect(lambda: done())
        play()

    def draw_at_playhead(self) -> None:
        track, now = self._track, self._playhead.seconds
        if track.recording is None:
            raise UserError("This source has no audio.")
        until = min(track.regions.pause_at(now, track.seconds)[1], now + _DRAWN)
        inside = track.regions.between(now + segments.TOUCHING, now + segments.TOUCHING)
        if len(inside) or until - now < segments.SHORTEST:
            raise UserError("First put the playhead between utterances, or drag across the place.")
        self.draw(now, until)

    def set_speaker(self) -> None:
        session, current = self._session, self._current()
        ids = session.selection.ids.tolist()

        def store(name: str) -> None:
            session.store(utterances.set_speaker, ids, name)
            session.sync()

        title = f"Set the speaker of {count(len(ids), 'row')}"
        ask_text(session.window, title, "Speaker", current.speaker or "", "Set", store)

    def relink(self) -> None:
        session, source = self._session, self._track.source
        if (known := session.snapshot.sources.get(source)) is None:
            raise UserError("Select an utterance of the source that needs audio.")

        def start(files: list[Path]) -> None:
            job = partial(relink.relink, session.folder, source, files[0])
            session.jobs.start(f"Linking {files[0].name}", job).ended.connect(self._relinked)

        ask_files(session.window, f"The audio of {known.name}", ["Audio or video (*)"], start)

    def find_missing(self) -> None:
        session = self._session
        if not (missing := len(relink.missing(session.project))):
            session.tell("No audio is missing.")
            return

        def say(found: dict[str, Path]) -> None:
            session.tell(f"Found {len(found)} of {count(missing, 'missing recording')}.")

        def start(place: Path) -> None:
            job = partial(relink.relink_found, session.folder, [place])
            started = session.jobs.start("Looking for audio", job)
            started.finished.connect(say)
            started.finished.connect(self._relinked)

        ask_folder(session.window, "A folder that holds the missing audio", start)

    def _relinked(self) -> None:
        self._transport.stop()
        self._track.retry()

    def _current(self) -> utterances.Utterance:
        self._session.window.setFocus()  # which stores a correction that is still being typed
        if (current := self._session.current()) is None:
            raise UserError("Select an utterance first.")
        return current

    def _edit(self, function: Callable[..., int], *arguments: object) -> None:
        result = self._session.store(function, *arguments)
        self._session.sync()
        self._transport.select([result], result)
