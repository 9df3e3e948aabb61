"""The words, formulas and numbers for a half step, as rich text."""

import math
from html import escape

import numpy as np

from gmmstudio.analysis.teaching.explanation import STEP_FRACTIONS, Explanation
from gmmstudio.drawing.scene.cluster_styles import ClusterStyle
from gmmstudio.drawing.theme import Theme
from gmmstudio.engine.kernels.layout import FREE

_MOST_COMPONENTS, _MOST_COLUMNS = 6, 2  # as many as the panel has room for
_OLD, _NEW = (
    int(np.argmin(abs(STEP_FRACTIONS))),
    int(np.argmin(abs(STEP_FRACTIONS - 1))),
)  # indices of 0 and 1


START = (
    "The start",
    "The ellipses are a first guess, and no point has been shared out yet. "
    "Press → for the first E-step.",
)


def _symbol(name: str, index: str = "") -> str:
    return f"<i>{name}<sub>{index}</sub></i>"


_R, _X, _N = _symbol("r", "ik"), _symbol("x", "i"), _symbol("n", "k")
_W, _SIGMA = _symbol("W", "k"), f"Σ{_symbol('', 'k')}"
_SUM = f"∑{_symbol('', 'i')}"


def _joint(k: str, density: str) -> str:
    parameters = _symbol("θ", k) if density == "f" else f"{_symbol('μ', k)}, Σ{_symbol('', k)}"
    return f"{_symbol('π', k)} {density}({_X} | {parameters})"


def _equations(theme: Theme, *fractions: tuple[str, str, str]) -> str:
    """Fractions side by side, each a left side, a numerator and a denominator."""
    rule = f"border-bottom: 1px solid {theme.foreground}"
    tops = (
        f'<td rowspan="2" valign="middle">{"&nbsp;" * 4 * bool(i)}{left} =&nbsp;</td>'
        f'<td align="center" style="{rule}">{top}</td>'
        for i, (left, top, _) in enumerate(fractions)
    )
    bottoms = (f'<td align="center">{bottom}</td>' for *_, bottom in fractions)
    return (
        '<table align="center" cellspacing="0" style="font-family: serif; white-space: nowrap">'
        f"<tr>{''.join(tops)}</tr><tr>{''.join(bottoms)}</tr></table>"
    )


def heading(step: Explanation) -> str:
    """Return the title of a half step, such as "E-step 3"."""
    if step.before.em.ending:
        return "The end of the run"
    number = step.before.em.iteration + 1
    return f"{'M' if step.after_m_step else 'E'}-step {number}"


def formula(step: Explanation, theme: Theme) -> str:
    """Return the equations of the E-step, or of the M-step for this covariance family."""
    heavy = math.isfinite(step.mixture.dof)
    categorical = bool(step.mixture.categories)
    if not step.after_m_step:
        joints = (_joint(index, "f" if categorical else "t" if heavy else "N") for index in "kj")
        return _equations(theme, (_R, next(joints), f"∑{_symbol('', 'j')} {next(joints)}"))
    return _line(f"{_N} = {_SUM} {_R}") + _m_step(step, theme)


def _m_step(step: Explanation, theme: Theme) -> str:
    heavy = math.isfinite(step.mixture.dof)
    measured, categorical = bool(step.mixture.n_measured), bool(step.mixture.categories)
    weight = _symbol("π", "k"), _N, _symbol("n")
    level = _symbol("p", "kl"), f"{_SUM} {_R} [{_X} = {_symbol('l')}]", _N
    if not measured:
        return _equations(theme, weight, level)
    offset = f"({_X} − {_symbol('μ', 'k')})"
    share = f"{_R} {_symbol('u', 'ik')}" if heavy else _R
    mean = _symbol("μ", "k"), f"{_SUM} {share} {_X}", f"{_SUM} {share}" if heavy else _N
    weight_and_mean = _equations(theme, weight, mean) + _equations(theme, level) * categorical
    scatter = f"{_SUM} {share} {offset}{offset}<sup>T</sup>"
    if step.family.code in ("VVV", "V"):
        return weight_and_mean + _equations(theme, (_SIGMA, scatter, _N))
    return weight_and_mean + _line(f"{_W} = {scatter}") + _constrained_covariance(step, theme)


def _line(markup: str) -> str:
    return f'<div align="center" style="font-family: serif">{markup}</div>'


def _constrained_covariance(step: Explanation, theme: Theme) -> str:
    """The M-step of a family, from the scatter matrices (Celeux and Govaert, 1995)."""
    if step.variance:
        return _line(f"{_SIGMA} = {_symbol('σ')}<sup>2</sup> {_symbol('I')}, held fixed")
    pooled = f"∑{_symbol('', 'j')} {_symbol('W', 'j')}"
    n, d, identity = _symbol("n"), _symbol("d"), _symbol("I")
    closed_forms = {
        "E": (pooled, n),
        "EII": (f"tr({pooled}) {identity}", f"{n} {d}"),
        "VII": (f"tr({_W}) {identity}", f"{_N} {d}"),
        "EEI": (f"diag({pooled})", n),
        "VVI": (f"diag({_W})", _N),
        "EEE": (pooled, n),
    }
    if form := closed_forms.get(step.family.code):
        return _equations(theme, (_SIGMA, *form))
    volume, shape, axes = (
        _symbol(letter, "k" * (freedom == FREE))
        for letter, freedom in zip("λAD", step.family.freedoms, strict=True)
    )
    if step.family.factors:
        own = "k" * (step.family.code[1] == "V")
        loadings = _symbol("Λ", own)
        factored = f"{loadings}{loadings}<sup>T</sup> + {_symbol('Ψ', own)}"
        if not (own or step.family.tied):
            factored = f"{volume} ({factored})"
        return _line(f"{_SIGMA} = {factored}, fitted to all {_W}")
    matrix = shape if step.family.diagonal else f"{axes} {shape} {axes}<sup>T</sup>"
    return _line(f"{_SIGMA} = {volume} {matrix}, fitted to all {_W}")


def sentence(step: Explanation) -> str:
    """Say what the half step did, and how the bound and the likelihood changed."""
    if not len(step.bounds) and step.before.em.ending:
        return "EM has ended: another step would change next to nothing."
    if not step.after_m_step:
        return (
            "Each point is shared out among the components; K-means gives it to one centre. "
            f"The bound now touches the log-likelihood, at {number(step.log_likelihood, ',.2f')}."
        )
    if not len(step.bounds):
        return "This was not one step of EM, but a jump: a restart, or many iterations at once."
    raised = step.bounds[_NEW] - step.bounds[_OLD]
    gained = step.likelihoods[_NEW] - step.likelihoods[_OLD]
    heavy = math.isfinite(step.mixture.dof)
    how = "far ones weighing less (u)" if heavy else "as does each K-means centre"
    return (
        f"Each component moves to fit its share of the points, {how}. "
        f"The bound rose by {number(raised)} and the log-likelihood by {number(gained)}."
    )


def number(value: float, style: str = ".3g") -> str:
    """Format a number in a `format` style, with a true minus sign."""
    whole = 1e3 <= abs(value) < 1e9 and "g" in style  # 1,234 reads better than 1.23e+03
    return format(value, ",.0f" if whole else style).replace("-", "−")


def parameters(
    step: Explanation, clusters: tuple[ClusterStyle, ...], theme: Theme, counts: bool
) -> str:
    """A table of each component's share, mean and standard deviation."""
    mixture = step.mixture
    spreads = np.sqrt(mixture.variances)
    # One format for each column of the data, so that the digits line up.
    decimals = np.ceil(1.3 - np.log10(spreads.max(axis=0)))[:_MOST_COLUMNS]
    styles = [f"z,.{max(int(each), 0)}f" if -4 < each < 5 else ".3g" for each in decimals]
    count_style = ",.1f" if step.counts.max() < 1000 else ",.0f"

    def listing(values: np.ndarray) -> str:
        return ", ".join(map(number, values, styles, strict=False))

    titles = ["", *[f"{_N}"] * counts, "share", "mean", "spread"]
    lines = [[f'<font color="{theme.muted}">{title}</font>' for title in titles]]
    for k, colour in [pair for c in clusters for pair in c.components.items()][:_MOST_COMPONENTS]:
        swatch = f'<font color="{escape(colour)}">●</font>'
        count = [number(step.counts[k], count_style)] if counts else []
        share = f"{mixture.weights[k]:.0%}"
        lines.append([swatch, *count, share, listing(mixture.means[k]), listing(spreads[k])])
    rows = ("".join(f'<td align="right">&nbsp;{cell}</td>' for cell in line) for line in lines)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    sizes = (_MOST_COMPONENTS, mixture.k, "components"), (_MOST_COLUMNS, mixture.d, "columns")
    cuts = [f"{shown} of {count:,} {what}" for shown, count, what in sizes if count > shown]
    note = f'<div align="right" style="color: {theme.muted}">{", ".join(cuts)}</div>' * bool(cuts)
    return f'<table width="100%" cellspacing="0" style="white-space: nowrap">{body}</table>{note}'
