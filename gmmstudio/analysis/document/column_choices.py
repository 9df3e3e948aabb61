"""What the columns panel shows of each column, and the changes that it makes."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.prepare.dataset import with_defaults
from gmmstudio.analysis.prepare.weights import weight_type_of
from gmmstudio.arrays import Floats
from gmmstudio.data.roles import sample_of_text
from gmmstudio.data.table import Column, Table
from gmmstudio.engine.model.families import LATENT_CLASSES
from gmmstudio.options.parsing import AUTO
from gmmstudio.options.table_options import UNFITTED_ROLES, DataSettings, Role, WeightType

_SAMPLE_ROWS = 20_000  # plenty for a small histogram, and quick enough to compute while painting
_BINS = 14  # bars in a column's histogram


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """One column, under some settings."""

    role: Role
    reason: str
    histogram: Floats  # the height of each bar, from 0 to 1
    codes: dict[float, bool]  # its codes and possible codes, and whether each is read as missing


def summarise(table: Table, settings: DataSettings, column: Column) -> ColumnSummary:
    """Describe a column from a sample of its rows. The settings must have defaults filled in."""
    role, missing = column.role_under(settings), column.codes_under(settings)
    if column.numbers is None:
        counts = sample_of_text(table.cells[column.name]).unique_counts().sort(descending=True)
        heights, codes, extent = counts.head(_BINS).to_numpy(), {}, ""
    else:
        sample = column.numbers[:: table.n_rows // _SAMPLE_ROWS + 1]
        values = sample[np.isfinite(sample) & ~np.isin(sample, missing)]
        given = (x for x in missing if ("", x) not in settings.missing or x in sample)
        codes = {x: x in missing for x in sorted({*column.codes, *column.doubtful_codes, *given})}
        heights, extent = _histogram(values), _extent(values, len(sample) < table.n_rows)
    reason = column.reason if role is column.role else "your choice"
    if role is Role.MEASUREMENT:
        reason = f"{extent} {column.notation.unit}".strip()
    elif role is Role.CATEGORICAL:
        reason = ""
    elif role is Role.WEIGHT:
        counted = weight_type_of(table, settings) is WeightType.COUNTS
        reason = "counts" if counted else "survey weights"
    return ColumnSummary(role, reason, heights / heights.max(initial=1), codes)


def _histogram(values: Floats) -> np.ndarray:
    levels, counts = np.unique_counts(values)
    if len(levels) <= _BINS:
        return counts
    shares = (values / 2 - levels.min() / 2) / (levels.max() / 2 - levels.min() / 2)  # no overflow
    return np.histogram(shares, _BINS)[0]


def _extent(values: Floats, sampled: bool) -> str:
    if not len(values):
        return "no values"
    ends = (f"{x:.0f}" if 1e3 <= abs(x) < 1e7 else f"{x:.4g}" for x in (values.min(), values.max()))
    return "≈ " * sampled + " to ".join(ends).replace("-", "−")


def with_role(document: Document, name: str, role: Role) -> Document:
    """Give a column a role. Another column that had it, where only one can, loses it."""
    table, chosen = document.table, document.settings.data
    data = with_defaults(table, document.settings.preparation)
    fitted = {*(data.columns or ())} - {name} | ({name} if role is Role.MEASUREMENT else set())
    categorical = {*(data.categorical or ())} - {name}
    categorical |= {name} if role is Role.CATEGORICAL else set()
    roles = [pair for pair in data.roles if pair[0] != name]
    if role in UNFITTED_ROLES:
        roles.append((name, role))

    in_order = tuple(column.name for column in table.columns if column.name in categorical)
    if fitted and document.settings.covariance.upper() == LATENT_CLASSES.code:
        document = document.with_settings(covariance=AUTO)

    def column_for(of: Role, now: str | None, given: str | None) -> str | None:
        return name if role is of else "" if now == name else given

    return document.with_data(
        columns=tuple(column.name for column in table.columns if column.name in fitted),
        categorical=in_order if in_order or data.categorical else chosen.categorical,
        known=column_for(Role.KNOWN, data.known, chosen.known),
        label=column_for(Role.LABEL, data.label, chosen.label),
        weights=column_for(Role.WEIGHT, data.weights, chosen.weights),
        identifier=column_for(Role.IDENTIFIER, data.identifier, chosen.identifier),
        roles=tuple(roles),
    )


def with_codes(document: Document, name: str, codes: Collection[float]) -> Document:
    """Read exactly these values of a column as missing, and leave the other columns as they are."""
    table, data = document.table, document.settings.data
    now = table.column(name).codes_under(data)
    missing, dropped = [*data.missing], set(now) - set(codes)
    others = [c for c in table.columns if c.numbers is not None and c.name != name]
    # Codes that were found, or given for every column, now have to be listed column by column.
    if not data.keep_codes and dropped & set(table.column(name).codes):
        missing += [(column.name, code) for column in others for code in column.codes]
        data = replace(data, keep_codes=True)
    missing += [(column.name, x) for x in dropped if ("", x) in missing for column in others]
    missing = [(at, x) for at, x in missing if at not in ("", name) or x not in dropped]
    data = replace(data, missing=tuple(missing))
    added = [(name, code) for code in codes if code not in table.column(name).codes_under(data)]
    return document.with_settings(data=replace(data, missing=(*missing, *added)))
