"""From what a user names, a model and a language, to a resolver."""

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import PathLike
from ubiu_proj.language.module import GENERIC, Language, compile_language, is_path, language_code, load_language
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import load_model


def load_resolver(
    model: Model | PathLike | None, lang: str | None = None, engine: str = "native", force: bool = False
) -> Resolver:
    """`model` may be a file, a bundled model's name, or None for the bundled model that suits `lang`."""
    loaded = model if isinstance(model, Model) else load_model(model_path(model, lang))
    return Resolver(loaded, model_language(loaded, lang), engine, force)


def model_language(model: Model, lang: str | None) -> Language:
    """The model's own module where it has one for `lang`. One with an encoder or without words takes any."""
    if lang and is_path(lang):
        return load_language(lang)
    own = " and ".join(f"'{code}'" for code in model.modules)
    if not lang and len(model.modules) > 1 and model.config.learner.words:
        raise UsageError(f"the model is for {own}; say which with --lang")
    code = language_code(lang) if lang else next(iter(model.modules)) if len(model.modules) == 1 else GENERIC
    if code in model.modules:
        return compile_language(code, model.modules[code])
    if model.config.learner.words and not model.networks and GENERIC not in model.modules:
        raise UbiuError(f"the model is for {own}, not for '{code}'; leave out --lang or the model")
    return load_language(lang or GENERIC)
