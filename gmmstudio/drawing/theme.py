"""The colours of everything but the data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    paper: str  # behind plots and fields
    ink: str
    muted: str
    line: str
    hover: str
    accent: str
    on_accent: str
    danger: str
    bound: str  # the lower bound, beside the likelihood in the accent
    unfitted: str  # points without a cluster


LIGHT = Theme(
    name="light",
    window="#f3f4f7",
    paper="#ffffff",
    ink="#1c2230",
    muted="#636c7e",
    line="#d9dde5",
    hover="#e6e9f0",
    accent="#2563d9",
    on_accent="#ffffff",
    danger="#c22f3a",
    bound="#d9730d",
    unfitted="#9aa2b1",
)
DARK = Theme(
    name="dark",
    window="#14171e",
    paper="#1d212b",
    ink="#e6e9f0",
    muted="#969fb2",
    line="#333947",
    hover="#2a303d",
    accent="#6aa2ff",
    on_accent="#0e1420",
    danger="#ff8088",
    bound="#ffb057",
    unfitted="#7b8496",
)
