"""Read flow cytometry events (FCS), well logs (LAS) and Weka's ARFF."""

import io
import logging
import warnings
from dataclasses import replace
from typing import BinaryIO

import numpy as np
lazy import flowio
lazy import lasio
lazy import polars as pl
lazy from scipy.io import arff

from gmmstudio.data.table import Table
from gmmstudio.files.opening import refusing_damage_to
from gmmstudio.files.tables.formats.decoding import codec_name, detect_encoding
from gmmstudio.files.tables.formats.typed import typed_table
from gmmstudio.files.tables.layout.columns import Declaration
from gmmstudio.files.tables.layout.grid import Progress
from gmmstudio.files.tables.limits import require_room
from gmmstudio.options.table_options import Dialect, Role

_UNCOMPENSATED = "The file has a compensation matrix, which is not applied: values are as recorded."


def read_fcs(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    """The events of an FCS file, scaled by each channel's gain and amplification."""
    contents = file.read()  # FlowIO closes the file that it is given
    with refusing_damage_to("FCS"), warnings.catch_warnings(action="ignore"):
        metadata = flowio.FlowData(io.BytesIO(contents), only_text=True)
        require_room(metadata.event_count, metadata.channel_count)
        flow = flowio.FlowData(io.BytesIO(contents))
        events = flow.as_array()[:max_rows]
        markers = zip(flow.pnn_labels, flow.pns_labels, strict=True)
    declared = [
        Declaration(name, Role.IGNORED if j == flow.time_index else None, (), marker, "times")
        for j, (name, marker) in enumerate(markers)
    ]
    table = typed_table([*map(pl.Series, events.T)], dialect, progress, declared)
    has_matrix = {"spill", "spillover"} & flow.text.keys()
    return replace(table, notices=(*table.notices, *[_UNCOMPENSATED] * bool(has_matrix)))


def read_las(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    """The curves of a well log. The first is its depth, and its null value is an empty cell."""
    logging.getLogger("lasio").setLevel(logging.CRITICAL)
    with refusing_damage_to("LAS"):
        log = lasio.read(_text(file, dialect), mnemonic_case="preserve")
        curves, stop = log.curves, log.well.get("STOP", np.nan).value
        columns = [pl.Series(curve.data[:max_rows], nan_to_null=True) for curve in curves]
    declared = [
        Declaration(curve.mnemonic, None if j else Role.IDENTIFIER, (), curve.descr, "depths")
        for j, curve in enumerate(curves)
    ]
    table = typed_table(columns, dialect, progress, declared)
    last = curves[0].data[-1]  # the header may round it to a whole number, hence 0.51
    if isinstance(stop, float | np.integer) and isinstance(last, float) and abs(last - stop) > 0.51:
        notice = f"The log ends at {last:g}, but its header says {stop:g}; it may be cut short."
        return replace(table, notices=(notice, *table.notices))
    return table


def read_arff(file: BinaryIO, dialect: Dialect, progress: Progress, max_rows: int | None) -> Table:
    """The numeric, nominal and date attributes of an ARFF file."""
    with refusing_damage_to("ARFF", "damaged, sparse or has string attributes"):
        records, metadata = arff.loadarff(_text(file, dialect))
        columns = [_arff_column(records[name][:max_rows]) for name in metadata.names()]
    nominal = (name for name in metadata.names() if metadata[name][0] == "nominal")
    roles = {name: Role.LABEL if name.lower() == "class" else Role.CATEGORY for name in nominal}
    declared = [Declaration(name, roles.get(name)) for name in metadata.names()]
    return typed_table(columns, dialect, progress, declared)


def _arff_column(values: np.ndarray) -> pl.Series:
    if values.dtype.kind == "f":
        return pl.Series(values, nan_to_null=True)
    return pl.Series(values.astype(str)).replace(["?", "NaT"], None)


def _text(file: BinaryIO, dialect: Dialect) -> io.StringIO:
    encoding = codec_name(dialect.encoding or detect_encoding(file))
    return io.StringIO(file.read().decode(encoding, errors="replace"), newline=None)
