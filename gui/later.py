"""A place for a view that is built only when it is first seen or asked for."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from intentlab.gui.widgets import column

View = TypeVar("View", bound=QWidget)


class Later(QWidget, Generic[View]):
    """Each plot takes 15 ms to build, so a panel of several tabs would stall the window."""

    def __init__(self, build: Callable[[], View]) -> None:
        super().__init__()
        self._build, self._layout = build, column()
        self.setLayout(self._layout)

    @cached_property
    def view(self) -> View:
        self._layout.addWidget(view := self._build())
        self._take_turn(view)
        return view

    def showEvent(self, event: QShowEvent) -> None:
        self.view.show()

    def _take_turn(self, view: QWidget) -> None:
        """Qt puts a newcomer's controls last in the Tab order, and not where they stand."""
        before, each, controls = self.previousInFocusChain(), view, []
        while before and before is not self and not _takes_tab(before):
            before = before.previousInFocusChain()
        while each and (each is view or view.isAncestorOf(each)) and each not in controls:
            controls.append(each)
            each = each.nextInFocusChain()  # type: ignore[assignment]
        for first, second in pairwise(filter(_takes_tab, [before or self, *controls])):
            self.setTabOrder(first, second)


def _takes_tab(widget: QWidget) -> bool:
    return widget.focusPolicy() != Qt.FocusPolicy.NoFocus and widget.focusProxy() is None
