"""The models that come with UBIU."""

import logging
from functools import cache
from pathlib import Path

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import PathLike
from ubiu_proj.language.module import language_code

log = logging.getLogger(__name__)
FOLDER = Path(__file__).with_name("models")
UNIVERSAL = "universal"
#: The tiers. The fast one is a model for each language.
FAST, ACCURATE = "fast", "accurate"


@cache
def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.ubiu"))}


def model_path(model: PathLike | None, lang: str | None = None) -> Path:
    """A model file, a bundled model by name, or else the fast model that suits `lang`."""
    bundled = bundled_models()
    if model is not None and (model != FAST or Path(model).is_file()):
        if not Path(model).exists() and str(model) not in bundled:
            raise UbiuError(f"{model}: there is no such model; give a model's file, or {FAST}, {ACCURATE} or large")
        return Path(model) if Path(model).is_file() else bundled.get(str(model), Path(model))
    if lang is None:
        raise UsageError("the fast tier has a model for each language; give --lang")
    if language_code(lang) in bundled:
        return bundled[language_code(lang)]
    log.info("no model comes with UBIU for '%s', so the universal one is used", language_code(lang))
    return FOLDER / f"{UNIVERSAL}.ubiu"
