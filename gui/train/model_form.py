"""Choosing a model and its options."""

from dataclasses import asdict
from functools import partial

from PySide6.QtWidgets import QWidget

from intentlab.core.models import MODELS
from intentlab.core.models.base import Model
from intentlab.core.training.plan import Plan
from intentlab.gui.later import Later
from intentlab.gui.train.form import Form
from intentlab.gui.widgets import DropDown, column, label, row, tick_box


class ModelForm(QWidget):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.choice = DropDown("Model", list(MODELS))
        self.more = tick_box("More options")
        self.forms = {name: Later(partial(Form, model)) for name, model in MODELS.items()}
        self.plan = Form(Plan)
        self._summary = label(role="dim", wrap=True)
        fields = column(*self.forms.values(), self.plan)
        fields.setSpacing(4)
        top = row(label("Model"), self.choice, self.more, None, *buttons)
        self.setLayout(column(top, self._summary, fields))
        self.choice.currentTextChanged.connect(self._show)
        self.more.toggled.connect(self._show)
        self._show()

    def value(self) -> tuple[Model, Plan]:
        return self.forms[self.choice.currentText()].view.fields.value(), self.plan.fields.value()

    def set_value(self, model: Model, plan: Plan) -> None:
        self.choice.setCurrentText(model.name)
        self.forms[model.name].view.fields.set_values(asdict(model))
        self.plan.fields.set_values(asdict(plan))

    def _show(self) -> None:
        chosen = self.choice.currentText()
        self._summary.setText(MODELS[chosen].summary())
        for name, form in self.forms.items():
            form.setVisible(name == chosen)
        for shown in (self.forms[chosen].view, self.plan):
            shown.show_advanced(self.more.isChecked())
