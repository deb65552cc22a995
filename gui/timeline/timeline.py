"""The timeline: its buttons, the overview and the waveform, or why there is none."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from intentlab.core.store.snapshot import Change, Changed
from intentlab.core.wording import clock
from intentlab.gui.session import Session
from intentlab.gui.theme import icon
from intentlab.gui.timeline.canvas import fine_clock
from intentlab.gui.timeline.commands import commands
from intentlab.gui.timeline.editing import Editing
from intentlab.gui.timeline.overview import Overview
from intentlab.gui.timeline.playhead import playhead_of
from intentlab.gui.timeline.track import Track
from intentlab.gui.timeline.transport import SPEEDS, Transport
from intentlab.gui.timeline.waveform import Waveform
from intentlab.gui.widgets import (
    GAP,
    Line,
    button,
    column,
    holder,
    label,
    row,
    set_hint,
    stack,
    tip,
)

_HEIGHT = 130  # pixels


class Timeline(QWidget):
    """It keeps its place while any source has audio, so that the table never jumps."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.playhead = session, playhead_of(session)
        self.track = track = Track(session)
        self.transport = Transport(session, track)
        editing = Editing(session, track, self.transport)
        session.actions.add(*commands(session, track, self.transport, editing))
        self.waveform = Waveform(session, track, self.transport, editing)
        self.overview = Overview(session, track)
        self.notice, self._time, self._silence = Line(role="dim"), Line(), label(role="dim")
        self._time.setFixedWidth(self.fontMetrics().horizontalAdvance("0:00:00.0 / 0:00:00"))
        self._relink = button("Relink…", partial(session.actions.run, "relink"), "link")
        self._relink.setStyleSheet("padding: 2px 8px")
        self._add_audio = button("Add audio…", partial(session.actions.run, "relink"), "link")
        self._speed = self._speed_button()
        self._shown_state: object = None
        silent = holder(row(None, self._silence, self._add_audio, None))
        self._pages = stack(self._player_page(), silent)
        layout = column(self._pages)
        layout.setContentsMargins(GAP, 2, GAP, 0)
        self.setLayout(layout)
        self.setFixedHeight(_HEIGHT)

        for signal in (track.scrolled, session.selection.changed, session.changed):
            signal.connect(self._repaint)
        track.changed.connect(self._show_track)
        self.playhead.moved.connect(self._show_playhead)
        self.transport.changed.connect(self._show_settings)
        session.changed.connect(self._appear)
        self._show_track()
        self._show_settings()
        if not self._has_audio():
            self.hide()

    def changeEvent(self, event: QEvent) -> None:
        """Coming back to the window, the user may have put a missing file back."""
        if event.type() == QEvent.Type.ActivationChange and self.track.problem:
            self.track.reload()

    def _player_page(self) -> QWidget:
        bar = row(
            *map(self._tool, ("play", "play through", "play on advance", "loop")),
            *(self._speed, self._time, self.notice, self._relink),
            *map(self._tool, ("split", "merge rows", "zoom out", "zoom in")),
            grow=self.notice,
        )
        bar.setSpacing(2)
        bar.insertSpacing(5, GAP)
        page = column(bar, self.waveform, self.overview, grow=self.waveform)
        page.setSpacing(2)
        return holder(page)

    def _tool(self, name: str) -> QToolButton:
        tool = _small_button()
        tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has a key
        tool.setDefaultAction(self._session.actions.qt(name))
        return tool

    def _speed_button(self) -> QToolButton:
        tool = _small_button()
        tool.setAccessibleName("Speed")
        set_hint(tool, "Speed ([ and ])")
        tool.setFixedWidth(self.fontMetrics().horizontalAdvance("0.75×") + 2 * GAP)
        menu = QMenu(tool)
        for speed in SPEEDS:
            menu.addAction(f"{speed:g}×", partial(self.transport.set_speed, speed))
        tool.clicked.connect(lambda: menu.popup(tool.mapToGlobal(tool.rect().bottomLeft())))
        return tool

    def _has_audio(self) -> bool:
        return any(each.audio for each in self._session.snapshot.sources.values())

    def _appear(self, change: Change) -> None:
        if change.what & Changed.SOURCES:
            self.setVisible(self._has_audio())

    def _repaint(self) -> None:
        self.waveform.update()
        self.overview.update()

    def _show_track(self) -> None:
        track, session = self.track, self._session
        name = known.name if (known := session.snapshot.sources.get(track.source)) else ""
        self._pages.setCurrentIndex(int(track.recording is None))
        if track.recording is None:
            self._silence.setText(f"{name[:60]} has no audio.")
            self._add_audio.setVisible(bool((it := session.current()) and it.start is not None))
        reading = ""
        if track.wave is not None and not track.wave.complete:
            reading = f"Reading the audio, {track.wave.seconds / track.seconds:.0%}"
        self.notice.setText(track.problem or reading or name)
        self.notice.setToolTip(tip(track.problem))
        self._relink.setVisible(bool(track.problem))
        self._time.setVisible(not track.problem)
        self._show_playhead()

    def _show_playhead(self) -> None:
        self._time.setText(f"{fine_clock(self.playhead.seconds, 1)} / {clock(self.track.seconds)}")
        self._repaint()
        if (state := (self.playhead.playing, self.transport.through)) != self._shown_state:
            self._shown_state, actions = state, self._session.actions
            actions.qt("play").setIcon(icon("pause" if self.playhead.playing else "play"))
            actions.qt("play through").setChecked(self.transport.through)

    def _show_settings(self) -> None:
        self._speed.setText(f"{self.transport.speed:g}×")
        self._session.actions.refresh()


def _small_button() -> QToolButton:
    tool = QToolButton()
    tool.setStyleSheet("QToolButton { padding: 2px }")
    return tool
