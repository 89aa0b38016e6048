"""The models that come with UBIU."""

import logging
from pathlib import Path

from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.files import PathLike
from ubiu_proj.language.module import language_code

log = logging.getLogger(__name__)
FOLDER = Path(__file__).with_name("models")
UNIVERSAL = "universal"
ACCURATE = "accurate"
#: Like `accurate`, but it has seen no Spanish or Catalan, so that projection can be measured on those.
TRANSFER = "transfer"


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.ubiu"))}


def model_path(model: PathLike | None, lang: str | None = None) -> Path:
    """A model file, a bundled model by name, or else the bundled model that suits `lang`."""
    bundled = bundled_models()
    if model is not None:
        return Path(model) if Path(model).is_file() else bundled.get(str(model), Path(model))
    if lang is None:
        raise UsageError("give --lang for a bundled model, or -m for your own")
    if language_code(lang) in bundled:
        return bundled[language_code(lang)]
    log.info("no model comes with UBIU for '%s', so the universal one is used", language_code(lang))
    return FOLDER / f"{UNIVERSAL}.ubiu"
