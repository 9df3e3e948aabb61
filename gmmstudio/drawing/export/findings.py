"""The tables and figures of a fit that are made to be passed on, each worked out when wanted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.gates import path_of
from gmmstudio.analysis.fit.new_rows import NewRows
from gmmstudio.analysis.fit.result import Result
from gmmstudio.analysis.fit.uncertainty import Uncertainty, is_quick
from gmmstudio.analysis.summaries.choice_of_k import (
    RankedModel,
    compare_models,
    converge_leaders,
    elbow_of,
    ranked_models,
    shown_among,
    spans_ks,
)
from gmmstudio.analysis.summaries.comparison import Comparison, compare
from gmmstudio.analysis.summaries.crosstab import Link, links_of
from gmmstudio.analysis.summaries.methods import methods_paragraph
from gmmstudio.analysis.summaries.model_comparison import ModelComparison, comparison_around
from gmmstudio.analysis.summaries.privacy import LEAST_PEOPLE, LEAST_ROWS, reportable
from gmmstudio.analysis.summaries.profile_lines import profile_uncertainty
from gmmstudio.analysis.summaries.profiles import Profiles, mean_probabilities, profiles_of
from gmmstudio.drawing.charts import cluster_tables, shaded_tables
from gmmstudio.drawing.charts.curves import Chart, criterion_chart, elbow_charts
from gmmstudio.drawing.charts.pairs import Pairs
from gmmstudio.drawing.charts.profile_plot import ProfilePlot
from gmmstudio.drawing.charts.shaded_tables import Header, ShadedTable
from gmmstudio.drawing.export.charts import curve_figure, pairs_figure, profile_figure
from gmmstudio.drawing.export.drawing import Drawing
from gmmstudio.drawing.export.figure import figure_of
from gmmstudio.drawing.export.slide_options import AnimationOptions
from gmmstudio.drawing.export.strip import strip_of
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.scene.pictures import PICTURES
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import LIGHT
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.monitor import SILENT, CancelOnly, Monitor
from gmmstudio.errors import InputError
from gmmstudio.options.view import CHARTS, SecondPane

# Limits on the cells of the data, past which unasked searches would take many seconds.
_MOST_CELLS_TO_CONVERGE, _MOST_CELLS_TO_COMPARE = 20_000, 400_000


@dataclass(frozen=True, eq=False)
class Findings:
    """Small clusters and rare levels are left out of these, so that they give away no row."""

    result: Result
    document: Document
    candidates: Sequence[Candidate] = ()  # the models compared before the user picked this one
    new_rows: NewRows | None = None
    monitor: Monitor = SILENT
    iterations: Sequence[int] = ()  # for the strip, which otherwise chooses its own
    animation: AnimationOptions = field(default_factory=AnimationOptions)

    @cached_property
    def scene(self) -> Scene:
        """The end of the fit."""
        scene = Scene.at_end(self.result, self.document, LIGHT)
        return replace(scene, uncertainty=self.uncertainty if self.result.cut_offs else None)

    @cached_property
    def whole_run(self) -> Scene:
        """The same scene with every iteration on its timeline."""
        return replace(self.scene, timeline=list(self.result.run.timeline()))

    @cached_property
    def styles(self) -> tuple[ClusterStyle, ...]:
        """The clusters' names and colours."""
        return Scene.at_end(self.result, self.document, LIGHT).styles

    @property
    def heads(self) -> list[Header]:
        """A header for each cluster, and one for noise."""
        return shaded_tables.cluster_heads(self.styles)

    @property
    def path(self) -> list[str]:
        """The gates that lead to this fit."""
        return path_of(self.document.gates, self.result.dataset.settings.rows)

    @cached_property
    def profiles(self) -> Profiles:
        """What each cluster is like."""
        return profiles_of(self.result, LEAST_PEOPLE)

    @cached_property
    def uncertainty(self) -> Uncertainty | None:
        """The bootstrap, if it was asked for or is quick."""
        run = self.result.run
        wanted = run.settings.bootstrap or (is_quick(run) and self.result.end.em.converged)
        return profile_uncertainty(self.result, self.monitor) if wanted else None

    @cached_property
    def models(self) -> ModelComparison | None:
        """The fit's family at each K, if a test was asked for or the data is not large."""
        result, samples = self.result, self.result.run.settings.lrt
        if samples:
            return comparison_around(result, [result.model.family], samples, self.monitor)
        if result.dataset.rows.values.size > _MOST_CELLS_TO_COMPARE:
            return None
        try:
            return comparison_around(result, [result.model.family], 0, self.monitor)
        except InputError:  # no K can be fitted soundly, as the fit's own notices say
            return None

    @cached_property
    def against_kmeans(self) -> Comparison:
        """The mixture beside K-means."""
        return compare(self.result, self.monitor)

    @cached_property
    def links(self) -> list[Link]:
        """The clusters against each unfitted column that names nobody, strongest link first."""
        return [
            Link.of(link.column, counts)
            for link in links_of(self.result, self.monitor)
            if (counts := reportable(link.table, link.column, self.result.dataset))
        ]

    @cached_property
    def ranked(self) -> list[RankedModel]:
        """The models that were compared in choosing this one, best first."""
        result = self.result
        candidates = self.candidates or result.run.fit.candidates
        if spans_ks(candidates) and result.dataset.rows.values.size <= _MOST_CELLS_TO_CONVERGE:
            candidates = converge_leaders(candidates, result, self.monitor)
        return ranked_models(candidates, result.dataset, result.run.settings.criterion)

    @cached_property
    def curves(self) -> dict[str, Chart]:
        """The criterion, and K-means' inertia and silhouette, against K. Empty for one K."""
        ranked, run = self.ranked, self.result.run
        if len(ks := {one.k for one in ranked}) < 2:
            return {}
        name, shown = run.settings.criterion.upper(), shown_among(ranked, self.result)
        elbow = elbow_of(run.dataset, sorted(ks), run.settings.seed, CancelOnly(self.monitor))
        inertia, silhouette = elbow_charts(elbow, run.grouping.n_clusters, LIGHT)
        criterion = replace(criterion_chart(ranked, name, shown, LIGHT), title=name)
        return {"criterion": criterion, "inertia": inertia, "silhouette": silhouette}

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        tested = self.models if self.result.run.settings.lrt else None  # only tests are described
        return methods_paragraph(self.result, self.uncertainty, tested, self.path)

    def figure(self, name: str) -> Drawing:
        """One of CHARTS. Raises InputError if this fit has no such chart."""
        if name not in CHARTS:
            raise InputError(f"“{name}” is not a chart; choose from {', '.join(CHARTS)}.")
        if name in ("panes", "mixture", "new-rows"):
            if name == "new-rows" and not self.new_rows:
                raise InputError("That chart needs new rows; give --apply a table.")
            scene = self.scene.with_new_rows(self.new_rows) if name == "new-rows" else self.scene
            both = name == "panes" and scene.view.second_pane is not SecondPane.NONE
            panes = PICTURES if both else PICTURES[:1]
            return figure_of([picture(scene) for picture in panes])
        if name == "iterations":
            return strip_of(self.whole_run, self.iterations)
        if name.startswith("profile"):
            parts = self.profiles, self.styles, self.uncertainty
            return profile_figure(ProfilePlot.of(*parts, name == "profile", LEAST_ROWS))
        if name == "pairs":
            if len(self.result.dataset.columns) < 2:
                raise InputError("A chart of pairs needs two measurements or more.")
            return pairs_figure(Pairs.of(self.result), self.styles)
        if not (curves := self.curves or self._swept_curves):
            raise InputError("Only one K can be fitted to this data, so there is no curve to draw.")
        return curve_figure(curves[name], name)

    @cached_property
    def _swept_curves(self) -> dict[str, Chart]:
        """For a fit whose K was given."""
        return replace(self, candidates=compare_models(self.result, self.monitor)).curves

    def tables(self) -> dict[str, ShadedTable]:
        """Every table, by its title."""
        result, profiles, styles = self.result, self.profiles, self.styles
        probabilities, uncertainty = mean_probabilities(result), self.uncertainty
        tables = {
            "Clusters": cluster_tables.size_table(profiles, styles),
            "Profile": cluster_tables.profile_table(profiles, styles, LEAST_ROWS),
            "Mean probabilities": cluster_tables.probability_table(probabilities, styles),
        }
        if uncertainty:
            estimates = result, profiles, uncertainty, styles, LEAST_ROWS
            tables["Estimates"] = cluster_tables.estimate_table(*estimates)
        if result.cut_offs:
            tables["Cut-offs"] = cluster_tables.cut_off_table(result, uncertainty, styles)
        if self.models:
            tables["Models"] = shaded_tables.comparison_table(self.models, result)
        if self.new_rows:
            tables["New rows"] = cluster_tables.new_rows_table(self.new_rows, self.heads)
        tables["Against K-means"] = shaded_tables.score_table(self.against_kmeans, result)
        for link in self.links:
            counts = shaded_tables.count_table(link.table, self.heads)
            tables.setdefault(f"Against {link.column}", counts)
        return tables
