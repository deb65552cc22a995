"""The current utterance's text, with its spoken and doubtful words. It is its own editor."""

import numpy as np
from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit

from intentlab.core.store import history, segments, utterances
from intentlab.core.store.project import Project
from intentlab.gui.session import Session
from intentlab.gui.steering import ENTER
from intentlab.gui.timeline.playhead import playhead_of
from intentlab.gui.timeline.word_marks import WordMarks, index_of
from intentlab.gui.widgets import GAP, label, literal, tip

_LINES = 2
_HEARD = 0.3  # of the width, for what the recogniser wrote


class TextLine(QPlainTextEdit):
    edit_ended = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.utterance: utterances.Utterance | None = None
        self._composing = False
        self._playhead = playhead_of(session)
        self.marks = WordMarks(self, self._playhead)
        self.heard = label(role="dim", wrap=True)
        self.heard.setParent(self)
        self.heard.setAlignment(Qt.AlignmentFlag.AlignTop)
        small = self.font()
        small.setPointSizeF(small.pointSizeF() * 0.9)
        self.heard.setFont(small)
        self.heard.hide()
        self.setAccessibleName("Current utterance")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._plain, self._large = self.font(), self.font()
        self._large.setPointSizeF(self._plain.pointSizeF() * 1.35)
        self.setFont(self._large)
        self.document().setDocumentMargin(1)
        self._metrics = self.fontMetrics()
        self.setFixedHeight(self._metrics.lineSpacing() * _LINES + 8)
        self._set_editing(False)

    def show_utterance(self, utterance: utterances.Utterance | None) -> None:
        if not self.isReadOnly():
            if utterance and self.utterance and utterance.id == self.utterance.id:
                return
            self._end_edit(keep=True)
        self.utterance = utterance
        self._fill()

    def begin_edit(self) -> None:
        if self.utterance is not None and self.isReadOnly():
            self._set_editing(True)
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_heard()
        self._choose_font()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        word = self.marks.word_at(self.cursorForPosition(event.position().toPoint()))
        if word and self.isReadOnly() and self.utterance and self.utterance.start is not None:
            self._playhead.seek(word.word.start)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self.createStandardContextMenu() if not self.isReadOnly() else QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self.isReadOnly() and (shown := self.utterance):
            word = self.marks.word_at(self.cursorForPosition(event.pos()))
            if word and shown.text[: word.first].strip():
                title = literal(f"Split before “{word.word.text[:30]}”")
                menu.addAction(title, lambda: self._split(shown.id, None, word.first))
            if shown.heard and shown.heard != shown.text:
                menu.addAction(
                    "Go back to what was heard",
                    lambda: self._session.edit(segments.correct, shown.id, shown.heard),
                )
            menu.addActions([self._session.actions.qt(name) for name in ("edit text", "copy")])
        menu.popup(event.globalPos())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._splits(event):
            event.accept()
            return True
        return super().event(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.begin_edit()
        super().mouseDoubleClickEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._splits(event) and self.utterance:
            text = self.toPlainText() if self.document().isModified() else self.utterance.text
            self._split(self.utterance.id, text, index_of(text, self.textCursor()))
        elif (
            event.key() not in (*ENTER, Qt.Key.Key_Escape)
            or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            super().keyPressEvent(event)
        elif not self._composing:
            self._end_edit(keep=event.key() in ENTER)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.window().focusWidget() is not self:
            self._end_edit(keep=True)

    def finish_edit(self) -> None:
        self._end_edit(keep=True)

    def _end_edit(self, *, keep: bool) -> None:
        if self.isReadOnly() or (edited := self.utterance) is None:
            return
        text, changed = self.toPlainText(), self.document().isModified()
        had_focus = self.window().focusWidget() is self
        self._set_editing(False)
        self._fill()
        if keep and changed:
            self._session.edit(segments.correct, edited.id, text)
        if had_focus:
            self.edit_ended.emit()

    def _splits(self, event: QEvent) -> bool:
        """While typing, the key that splits at the playhead splits at the cursor."""
        if self.isReadOnly() or self._composing or not isinstance(event, QKeyEvent):
            return False
        action = self._session.actions.for_keys(QKeySequence(event.keyCombination()))
        return action is not None and action.name == "split"

    def _split(self, utterance: int, text: str | None, place: int) -> None:
        """Split before `place`, in one step with the correction to `text`, if there is one."""

        def split(project: Project) -> int:
            with history.edit(project, "Split an utterance"):
                if text is not None:
                    segments.correct(project, utterance, text)
                trimmed = len(text) - len(text.lstrip()) if text else 0
                return segments.split_at_word(project, utterance, place - trimmed)

        def split_and_show() -> None:
            second = self._session.store(split)
            self._end_edit(keep=False)
            self._session.sync()
            self._session.listing.reveal(np.array([second]))

        self._session.attempt(split_and_show)

    def _fill(self) -> None:
        shown = self.utterance
        self.setPlainText(shown.text if shown else "")
        self.marks.show(shown)
        heard = (
            f"Heard: {shown.heard}" if shown and shown.heard and shown.heard != shown.text else ""
        )
        if heard != self.heard.text():
            self.heard.setText(heard)
            self.heard.setToolTip(tip(heard))
            self.heard.setVisible(bool(heard))
            self._place_heard()
        self._choose_font()

    def _choose_font(self) -> None:
        """A text that would not fit is written smaller, since all of it decides its label."""
        text = self.utterance.text[:500] if self.utterance else ""
        room = QRect(0, 0, self.width() - self.viewportMargins().right() - GAP, 0)
        needed = self._metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
        font = self._large if needed <= self.height() else self._plain
        if font.pointSizeF() != self.font().pointSizeF():
            self.setFont(font)

    def _place_heard(self) -> None:
        width = int(self.width() * _HEARD) if self.heard.text() else 0
        if self.viewportMargins().right() != width:
            self.setViewportMargins(0, 0, width, 0)
        line = self.heard.fontMetrics().lineSpacing()
        left = self.viewport().geometry().right() + GAP
        self.heard.setGeometry(left, 1, width - GAP, (self.height() - 2) // line * line)

    def _set_editing(self, editing: bool) -> None:
        self.setReadOnly(not editing)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if editing else Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.StyledPanel if editing else QFrame.Shape.NoFrame)
