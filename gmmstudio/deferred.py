"""Libraries that are imported when first used, so that the window is drawn without them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Deferred", "pl"]


class Deferred:
    """Stands for a module. Unlike importlib's LazyLoader in Python 3.11, it is safe in threads."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(import_module(self._module), name)
        return found


if TYPE_CHECKING:
    import polars as pl
else:
    pl = Deferred("polars")
