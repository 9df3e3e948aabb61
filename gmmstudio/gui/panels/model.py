"""The model: how many clusters and components, of what shape, and the two ways to fit it."""

from collections.abc import Callable
from typing import Any

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.run import Run
from gmmstudio.analysis.summaries.choice_of_k import passed_over
from gmmstudio.analysis.summaries.text import choice_sentence
from gmmstudio.engine.data.rows import MOST_COMPONENTS
from gmmstudio.engine.model.families import Family, factor_families, families_for, family_named
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, form, label, push_button, row
from gmmstudio.gui.widgets.fields import Chooser, Counter
from gmmstudio.gui.widgets.icons import FAMILY_ICON_SIZE, family_icon
from gmmstudio.options.fit_options import Seeding, Settings
from gmmstudio.options.parsing import AUTO
from gmmstudio.words import counted


class _AutoCounter(Counter):
    """Zero stands for Auto, and stepping from there starts at the number that Auto chose."""

    def __init__(self, tip: str, on_change: Callable[[int], None]) -> None:
        self._chosen = 0
        super().__init__(tip, 0, MOST_COMPONENTS, on_change)
        self.show_count(0, 0)

    def show_count(self, asked: int, chosen: int) -> None:
        """Show the number that was asked for or, if that is 0, Auto and what it chose."""
        self._chosen = chosen
        if (
            text := f"Auto: {chosen}" if chosen and not asked else "Auto"
        ) != self.specialValueText():
            self.setSpecialValueText(text)
        self.display(asked)

    def stepEnabled(self) -> Counter.StepEnabledFlag:
        below_auto = self.value() == 0 and self._chosen > 1
        flags = super().stepEnabled()
        return flags | self.StepEnabledFlag.StepDownEnabled if below_auto else flags

    def stepBy(self, steps: int) -> None:
        if self.value() == 0 and self._chosen:
            self.setValue(max(self._chosen + steps, 1))
        else:
            super().stepBy(steps)


class _FamilyChooser(Chooser):
    def brief(self, value: str) -> str:
        """Show only the family's name: its icon and the summary line describe it."""
        return value[0].upper() + value[1:]


class ModelPanel(Panel):
    """The controls for the clusters, K and the covariance family, with Find best and New start."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        tip = "How many clusters the components are joined into. Type 0 to have it chosen."
        self.clusters = _AutoCounter(tip, self._set_clusters)
        tip = "K, the number of components that EM fits. Type 0 to have it chosen."
        self.k = _AutoCounter(tip, self._set_k)
        tip = "The covariance family: how the components may differ"
        self.shape = _FamilyChooser(tip, self._set_family)
        self.shape.setIconSize(FAMILY_ICON_SIZE)
        self.summary = label(style="muted", wrap=True)
        self.find_best = push_button(actions.find_best, "Find best", "primary")
        self.new_start = push_button(actions.new_start, "New start")
        actions.find_best.triggered.connect(self._find_best)
        actions.new_start.triggered.connect(lambda: session.change(as_one_run(session, None, 1)))
        fields = form({"Clusters": self.clusters, "Components": self.k, "Shape": self.shape})
        self.setLayout(column(fields, self.summary, row(self.find_best, self.new_start), spacing=8))

    def display(self, document: Document) -> None:
        settings, fit = document.settings, self.session.fit
        asked = None if settings.covariance == AUTO else family_named(settings.covariance)
        families = families_for(fit.dataset.rows.n_measured if fit else 2)
        shown = self.session.run.fit.problem.family if self.session.run else asked
        factored = factor_families(shown.factors) if shown and shown.factors else ()
        families = tuple(dict.fromkeys([*factored, *reversed(families), *filter(None, [asked])]))
        options = {AUTO: "Auto", **{family.name: _described(family) for family in families}}
        if self.shape.offer(options, asked.name if asked else AUTO):
            for index, family in enumerate(families, 1):
                self.shape.setItemIcon(index, family_icon(family))
        self.shape.setEnabled(not fit or bool(fit.dataset.columns))
        run = self.session.run
        self.k.show_count(settings.fixed_k or 0, run.fit.start.k if run else 0)
        self.clusters.show_count(
            _clusters_asked(settings, run), run.grouping.n_clusters if run else 0
        )
        if run and run.fit.candidates:
            heavy = bool(run.fit.component_options["dof"])
            k, shape = (
                counted(run.fit.start.k, "t " * heavy + "component"),
                run.fit.problem.family.description,
            )
            if asked:
                choice = f"{k}. {shape}"
            else:
                choice = f"the shape: {shape}" if settings.fixed_k else f"{k}: {shape}"
            result, name = self.session.result, run.settings.criterion.upper()
            overruled = result and passed_over(result)
            verb = f"After passing over a lower {name}, chose" if overruled else f"{name} chose"
            self.summary.setText(f"{verb} {choice}" if result else f"Chose {choice}")
            self.summary.setToolTip(choice_sentence(result) if result else "")
        else:
            self.summary.setText(asked.description if asked else "")
            self.summary.setToolTip("")
        self.summary.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing() * (not asked))

    def _set_clusters(self, count: int) -> None:
        settings, run = self.document.settings, self.session.run
        if not count:
            self.set_model(clusters=AUTO if settings.fixed_k else None)
        elif count > (settings.fixed_k or (run.fit.start.k if run else 0)):
            self._set_k(count)  # more clusters need more components
        else:
            self.set_model(clusters=count)

    def _set_k(self, k: int) -> None:
        if k:
            self._keeping_units(k=(k, k))
        else:
            self.set_model(k=None, start=None)

    def _set_family(self, name: str) -> None:
        start = None if name == AUTO else self.document.settings.start
        self._keeping_units(covariance=name, start=start)

    def _keeping_units(self, **changes: Any) -> None:
        """Change the model. One that is spelt out has no transforms unless they are asked for."""
        document, fit = self.document.with_settings(**changes), self.session.fit
        if fit and document.settings.spelt_out:
            document = document.with_transforms(fit.dataset.transforms)
        self.session.change(document)

    def _find_best(self) -> None:
        self.session.change(self.document.with_settings(start=None), refit=True)


def _described(family: Family) -> str:
    mplus = ", Mplus's default" * (family.lpa_model == 1)
    return family.description + f" · tidyLPA {family.lpa_model}{mplus}" * bool(family.lpa_model)


def _clusters_asked(settings: Settings, run: Run | None) -> int:
    """The number of clusters that the settings give, or 0 if they leave it open."""
    match settings.joining:
        case int(count):
            return count
        case tuple(members):
            return len(members)
    components = settings.fixed_k or (run.fit.start.k if run else 0)
    return 0 if settings.joining == AUTO or settings.prior else components


def as_one_run(session: Session, seeding: Seeding | None, seed_offset: int = 0) -> Document:
    """The document as one plain run, with whatever was automatic pinned to the fit on show."""
    assert session.document
    settings, run = session.document.settings, session.run
    k = settings.fixed_k or (run.fit.start.k if run else 3)
    shown_family = run.fit.problem.family.name if run else "full"
    return session.document.pinned_to(run).with_settings(
        k=(k, k),
        covariance=shown_family if settings.covariance == AUTO else settings.covariance,
        start=seeding or settings.start or Seeding.RANDOM_ROWS,
        seed=settings.seed + seed_offset,
    )
