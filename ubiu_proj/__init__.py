"""UBIU: a memory-based coreference resolver for any language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ubiu_proj.base.errors import UbiuError

if TYPE_CHECKING:
    from ubiu_proj.api.failures import Failure
    from ubiu_proj.api.model import Ubiu, load, read, train
    from ubiu_proj.api.results import Chain, Result, Span
    from ubiu_proj.evaluation.scorer import score
    from ubiu_proj.rewriting.edits import Edit
    from ubiu_proj.rewriting.rewriter import Rewrite
    from ubiu_proj.text.document import Document

__version__ = "0.3.0"
__all__ = [
    "Chain",
    "Document",
    "Edit",
    "Failure",
    "Result",
    "Rewrite",
    "Span",
    "Ubiu",
    "UbiuError",
    "load",
    "read",
    "score",
    "train",
]
_HOMES = {
    "Document": "text.document",
    "score": "evaluation.scorer",
    "Edit": "rewriting.edits",
    "Rewrite": "rewriting.rewriter",
    "Failure": "api.failures",
    "Chain": "api.results",
    "Result": "api.results",
    "Span": "api.results",
}


def __getattr__(name: str) -> Any:
    """NumPy and Numba are imported on first use, which keeps `ubiu --help` and the import itself quick."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f".{_HOMES.get(name, 'api.model')}", __name__), name)
