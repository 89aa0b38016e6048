"""UBIU: a memory-based coreference resolver for any language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import UbiuError

if TYPE_CHECKING:
    from .api import Ubiu, load, read, train
    from .document import Document
    from .evaluation.scorer import score
    from .results import Chain, Result, Span

__version__ = "0.1.0"
__all__ = ["Chain", "Document", "Result", "Span", "Ubiu", "UbiuError", "load", "read", "score", "train"]
_HOMES = {
    "Document": "document",
    "score": "evaluation.scorer",
    "Chain": "results",
    "Result": "results",
    "Span": "results",
}


def __getattr__(name: str) -> Any:
    """NumPy and Numba are imported on first use, which keeps `ubiu --help` and the import itself quick."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f".{_HOMES.get(name, 'api')}", __name__), name)
