"""The settings that most people never need: a control for each option that has a label."""

from enum import StrEnum
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox

from gmmstudio.analysis.document.document import Document
from gmmstudio.gui.panels.model import as_one_run
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, form, styled
from gmmstudio.gui.widgets.fields import Chooser, Counter
from gmmstudio.options.fit_options import Seeding, Settings
from gmmstudio.options.option import Option, options_in

_GREATEST = 2**31 - 1  # the most that a spin box holds


class AdvancedPanel(Panel):
    """A control for each labelled option. `controls` holds them by option name."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._options = [each for each in options_in(Settings()) if each.label]
        self.controls = {each.name: self._control(each) for each in self._options}
        labelled = {each.label: self.controls[each.name] for each in self._options}
        boxes = [each for each in labelled.values() if isinstance(each, QCheckBox)]
        fields = {name: each for name, each in labelled.items() if each not in boxes}
        self.setLayout(column(form(fields), *boxes, spacing=8))

    def display(self, document: Document) -> None:
        for each in self._options:
            control, value = self.controls[each.name], each.get(document.settings)
            if isinstance(control, QCheckBox):
                control.setChecked(value)
            elif isinstance(control, Counter):
                control.display(value)
            else:
                members = type(value) if isinstance(value, StrEnum) and not each.choices else ()
                choices = {**each.choices, **{member: member.title() for member in members}}
                choices.setdefault(value, str(value))
                control.offer(choices, value)

    def _control(self, option: Option) -> QCheckBox | Counter | Chooser:
        tip, change = option.help[0].upper() + option.help[1:], partial(self._change, option)
        match option.get(Settings()):
            case bool():
                box = styled(QCheckBox(option.label), tip=tip)
                box.clicked.connect(lambda: change(box.isChecked()))
                return box
            case int():
                return Counter(tip, 0, _GREATEST, change)
        return Chooser(tip, change)

    def _change(self, option: Option, value: Any) -> None:
        if isinstance(value, Seeding):  # a single run also needs one K and one family
            self.session.change(as_one_run(self.session, value))
        elif option.name == "prior" and value and not self.document.settings.prior:
            one_run = as_one_run(self.session, self.document.settings.start or Seeding.RANDOM_ROWS)
            self.session.change(one_run.with_settings(prior=value, covariance="full"))
        else:
            self.set_model(**option.changes(self.document.settings, value))
