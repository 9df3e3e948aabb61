"""The model: how many clusters, of what shape, and the two ways to fit it."""

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.summaries.choice_of_k import passed_over
from gmmstudio.analysis.summaries.text import choice_sentence
from gmmstudio.engine.data.rows import MOST_COMPONENTS
from gmmstudio.engine.model.families import families_for, family_named
from gmmstudio.gui.commands.actions import Actions
from gmmstudio.gui.panels.panel import Panel
from gmmstudio.gui.state.session import Session
from gmmstudio.gui.widgets.builders import column, form, label, push_button, row
from gmmstudio.gui.widgets.fields import Chooser, Counter
from gmmstudio.gui.widgets.icons import FAMILY_ICON_SIZE, family_icon
from gmmstudio.options.fit_options import Seeding
from gmmstudio.options.parsing import AUTO
from gmmstudio.words import counted


class _ClusterCounter(Counter):
    """Zero stands for Auto, and stepping up from there starts at the K that Auto chose."""

    chosen = 0

    def stepBy(self, steps: int) -> None:
        super().stepBy(self.chosen if self.value() == 0 and self.chosen and steps > 0 else steps)


class _FamilyChooser(Chooser):
    def brief(self, value: str) -> str:
        """Show only the family's name: its icon and the summary line describe it."""
        return value[0].upper() + value[1:]


class ModelPanel(Panel):
    """The controls for K and the covariance family, with Find best and New start."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        tip = "K, the number of clusters. Go below 1, or type 0, to have it chosen."
        self.clusters = _ClusterCounter(tip, 0, MOST_COMPONENTS, self._set_k)
        self.clusters.setSpecialValueText("Auto")
        tip = "The covariance family: how the clusters may differ"
        self.shape = _FamilyChooser(tip, self._set_family)
        self.shape.setIconSize(FAMILY_ICON_SIZE)
        self.summary = label(style="muted", wrap=True)
        self.find_best = push_button(actions.find_best, "Find best", "primary")
        self.new_start = push_button(actions.new_start, "New start")
        actions.find_best.triggered.connect(self._find_best)
        actions.new_start.triggered.connect(lambda: session.change(as_one_run(session, None, 1)))
        fields = form({"Clusters": self.clusters, "Shape": self.shape})
        self.setLayout(column(fields, self.summary, row(self.find_best, self.new_start), spacing=8))

    def display(self, document: Document) -> None:
        settings, fit = document.settings, self.session.fit
        self.clusters.display(settings.fixed_k or 0)
        asked = None if settings.covariance == AUTO else family_named(settings.covariance)
        families = families_for(fit.dataset.rows.d if fit else 2)
        families = tuple(dict.fromkeys([*reversed(families), *filter(None, [asked])]))
        options = {AUTO: "Auto", **{family.name: family.description for family in families}}
        if self.shape.offer(options, asked.name if asked else AUTO):
            for index, family in enumerate(families, 1):
                self.shape.setItemIcon(index, family_icon(family))
        run = fit and fit.run
        self.clusters.chosen = run.fit.start.k if run else 0
        if run and run.fit.candidates:
            k, shape = counted(run.fit.start.k, "cluster"), run.fit.problem.family.description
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

    def _set_k(self, k: int) -> None:
        if k:
            self.set_model(k=(k, k))
        else:
            self.set_model(k=None, start=None)

    def _set_family(self, name: str) -> None:
        start = None if name == AUTO else self.document.settings.start
        self.set_model(covariance=name, start=start)

    def _find_best(self) -> None:
        self.session.change(self.document.with_settings(start=None), refit=True)


def as_one_run(session: Session, seeding: Seeding | None, seed_offset: int = 0) -> Document:
    """The document as one plain run, with whatever was automatic pinned to the fit on show."""
    assert session.document
    settings, run = session.document.settings, session.fit and session.fit.run
    k = settings.fixed_k or (run.fit.start.k if run else 3)
    shown_family = run.fit.problem.family.name if run else "full"
    return session.document.with_settings(
        k=(k, k),
        covariance=shown_family if settings.covariance == AUTO else settings.covariance,
        start=seeding or settings.start or Seeding.RANDOM_ROWS,
        seed=settings.seed + seed_offset,
    )
