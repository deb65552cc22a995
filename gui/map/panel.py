"""The Map workspace. It does nothing while it is hidden, and catches up when it is shown."""

from concurrent.futures import Future
from copy import copy
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QToolButton, QWidget

from intentlab.core.embedding.encoders import MEGABYTES
from intentlab.core.map.groups import PREDICTED, grouped
from intentlab.core.map.scene import Scene
from intentlab.core.store import utterances
from intentlab.core.wording import count
from intentlab.gui.actions import Action
from intentlab.gui.background import Background
from intentlab.gui.dialogs import ask_save
from intentlab.gui.map.alignment import AlignmentView
from intentlab.gui.map.canvas import KEYS, Canvas
from intentlab.gui.map.controls import Controls
from intentlab.gui.map.feed import Feed
from intentlab.gui.map.hover import HoverCard
from intentlab.gui.map.legend import Legend
from intentlab.gui.map.picking import Picking
from intentlab.gui.map.picture import KINDS, Picture, title_of
from intentlab.gui.map.status_line import StatusLine
from intentlab.gui.session import Session
from intentlab.gui.widgets import GAP, Empty, button, column, holder, icon_button, stack

_STREAM = 40  # ms between pictures while points arrive, and one more for every thousand of them
_LARGE = 200_000  # utterances, whose recolouring would be felt between two keys
_PAUSE = 1_000  # ms without an edit, for which such a map waits
_LEGEND = 112  # pixels high at first


class MapPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.feed, self.picking = Feed(self, session), Picking(self, session)
        self.canvas, self.legend = Canvas(session.selection), Legend()
        self.card, self.alignment = HoverCard(self.canvas, session), AlignmentView()
        self.controls, self.status = Controls(self._tools()), StatusLine(self.feed)
        self.download = button("Download", self.feed.download, primary=True)
        self.no_encoder = Empty("The embedding needs an encoder", "", self.download)
        self.no_rows = Empty(
            "Nothing to map yet",
            "The map shows similar utterances side by side, so that one key labels a whole cluster."
            " It needs no labels.",
            button("Import…", lambda: session.actions.run("import"), primary=True),
        )
        self._below = stack(self.legend, self.alignment)
        self._below.setMinimumHeight(4 * self.fontMetrics().height())
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        for part in (self.canvas, self._below):
            splitter.addWidget(part)
        splitter.setSizes([4 * _LEGEND, _LEGEND])
        splitter.setCollapsible(0, False)
        self._map = holder(column(splitter, self.status, grow=splitter))
        self._pages = stack(self._map, self.no_encoder, self.no_rows)
        self.setLayout(column(self.controls, self._pages, grow=self._pages, margin=GAP))
        self._started = False
        self._background = Background(self)
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self.refresh)
        self._connect()

    def refresh(self) -> None:
        """Build the scene anew from the points, the labels and the choices."""
        self._due.stop()
        if not self.isVisible():
            return
        if self._background.waiting and len(self._session.snapshot.ids) > _LARGE:
            self._refresh_soon()
            return
        session, colouring = self._session, self.controls.colouring.currentData()
        snapshot, suggestions = copy(session.snapshot), session.suggestions
        ids, listed, isolated = snapshot.ids, self.picking.listed(), set(self.legend.isolated)
        predicted = suggestions.best(ids if colouring in PREDICTED else ids[:0])
        run = session.predictions if suggestions.source is session.predictions else None
        self.feed.points.reach(ids)
        shown = self.feed.points, self.controls.components, ids

        def build() -> Scene:
            return Scene.of(
                *shown, *grouped(snapshot, ids, colouring, predicted, run), listed, isolated
            )

        if len(ids) > _LARGE:
            self._background.start(build, lambda built: self._show(built.result()))
        else:
            self._show(build())

    def save(self, path: Path) -> None:
        colouring = self.controls.colouring.currentData()
        title = title_of(self._session.project.name, self.feed.choice, colouring)
        picture = Picture(title, self.canvas.scene, self.canvas.view, self.canvas.named)
        self._background.start(partial(picture.save, path), partial(self._tell_saved, path))

    def showEvent(self, event: QShowEvent) -> None:
        if self.feed.missing:  # it may have been downloaded elsewhere
            self._started = False
        self._follow_project()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """A million points hold 100 MB, and come back from their cache in a moment."""
        if len(self.canvas.scene.ids) > _LARGE and not self.feed.progress:
            self._started = False
            self.feed.drop()
            self.canvas.show_scene(Scene())

    def _show(self, scene: Scene) -> None:
        self.canvas.show_scene(scene)
        self._compare()
        self._hint()
        self.legend.show_entries(scene.counts())

    def _connect(self) -> None:
        session, controls, canvas = self._session, self.controls, self.canvas
        session.settled.connect(self._follow_project)
        session.selection.changed.connect(self._compare)
        session.suggestions.changed.connect(self._follow_model)
        self.feed.moved.connect(self._refresh_soon)
        self.feed.restarted.connect(self._start_afresh)
        self.feed.state_changed.connect(self._choose_page)
        self.picking.filter_changed.connect(self._refresh_soon)
        controls.choice_changed.connect(lambda: self.feed.start(controls.choice))
        controls.colouring.currentIndexChanged.connect(self.legend.clearSelection)
        controls.colouring.currentIndexChanged.connect(self.refresh)
        for box in (controls.across, controls.down):
            box.currentIndexChanged.connect(self._start_afresh)
        canvas.hovered.connect(self.card.describe)
        canvas.clicked.connect(self.picking.click)
        canvas.focused.connect(self._hint)
        canvas.lassoed.connect(self.picking.pick)
        self.legend.isolated_changed.connect(self.refresh)
        self.legend.opened.connect(lambda: self.picking.pick(canvas.scene.ids[canvas.scene.lit]))
        session.closing.connect(self._background.close)

    def _tools(self) -> list[QToolButton]:
        canvas, actions = self.canvas, self._session.actions

        def toggle_drag() -> None:
            canvas.drag_pans = not canvas.drag_pans
            canvas.setCursor(
                Qt.CursorShape.OpenHandCursor if canvas.drag_pans else Qt.CursorShape.ArrowCursor
            )
            self._hint()

        def toggle_names() -> None:
            canvas.named = not canvas.named
            canvas.redraw()

        self.pan = icon_button("hand", "Drag to pan, instead of to lasso", toggle_drag)
        self.names = icon_button("text-aa", "Names on the map", toggle_names)
        for each in (self.pan, self.names):
            each.setCheckable(True)
        self.names.setChecked(True)
        commands = (
            Action(
                "fit map", "Show the whole map", "View", canvas.fit, (), "corners-out", None, True
            ),
            Action("refit map", "Refit the map", "View", self._refit, icon="arrows-clockwise"),
            Action("save map", "Save the map as PNG or SVG…", "View", self._ask_path, icon="image"),
        )
        actions.add(*commands)
        return [self.pan, self.names, *(icon_button(a.icon, a.title, a.run) for a in commands)]

    def _refit(self) -> None:
        self.feed.start(self.controls.choice, refit=True)

    def _ask_path(self) -> None:
        self._session.workspace_requested.emit("Map")
        if not len(self.canvas.scene.ids):
            self._session.tell("The map has no points to save yet.")
            return
        name = f"{self._session.project.name} map"
        dialog = ask_save(self, "Save the map", f"{name}.png", KINDS, self.save)

        def follow_kind(kind: str) -> None:
            dialog.setDefaultSuffix(kind[-4:-1])

        dialog.filterSelected.connect(follow_kind)

    def _tell_saved(self, path: Path, saving: Future[None]) -> None:
        if self._session.attempt(saving.result):
            self._session.tell(f"Saved {path.name}.")

    def _follow_project(self) -> None:
        if not self.isVisible():
            return
        if len(self._session.snapshot.ids) and not self._started:
            self._started = True
            self.feed.start(self.controls.choice)
        else:
            self.feed.catch_up()
            self._choose_page()
            self._due.start(_PAUSE if len(self._session.snapshot.ids) > _LARGE else 0)

    def _follow_model(self) -> None:
        if self.controls.colouring.currentData() in PREDICTED:
            self._refresh_soon()

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._due.isActive():
            self._due.start(_STREAM + len(self.canvas.scene.ids) // 1_000)

    def _start_afresh(self) -> None:
        self.controls.show_variance(self.feed.points)
        self.canvas.fit()
        self.refresh()

    def _choose_page(self) -> None:
        if encoder := self.feed.missing:
            size = f" ({MEGABYTES[encoder]} MB)" if encoder in MEGABYTES else ""
            self.download.setText(f"Download it{size}")
            self.no_encoder.text.setText(
                "This projection puts utterances that mean the same together, whatever their words."
                f" It needs {encoder}, once, from Hugging Face. No text leaves this computer."
            )
        page = self.no_encoder if encoder else self._map
        self._pages.setCurrentWidget(page if len(self._session.snapshot.ids) else self.no_rows)

    def _compare(self) -> None:
        session = self._session
        pair = len(session.selection.ids) == 2 and self.isVisible()
        found = utterances.fetch(session.project, session.selection.ids.tolist()) if pair else {}
        if len(found) == 2:
            first, second = (each.text for each in found.values())
            self.alignment.compare(first, second, session.project.language, self.feed.choice.window)
        self._below.setCurrentWidget(self.alignment if len(found) == 2 else self.legend)

    def _hint(self) -> None:
        scene = self.canvas.scene
        lit = int(np.count_nonzero(scene.lit))
        if self.controls.colouring.currentData() in PREDICTED and not (
            self._session.suggestions.source
        ):
            text = "There are no predictions yet. Label some utterances, or train a model."
        elif lit < len(scene.ids):
            cause = "Click the legend again" if self.legend.isolated else "Press Esc"
            text = f"A lasso takes only the {count(lit, 'point')} in colour. {cause} for all."
        elif stale := self.feed.points.staleness(scene.ids):
            text = stale
        elif self.canvas.hasFocus():
            text = KEYS
        else:
            drag = "Drag to pan" if self.canvas.drag_pans else "Drag to lasso, right-drag to pan"
            text = f"{drag}, scroll to zoom. Select two to align their words."
        self.status.hint(text)
