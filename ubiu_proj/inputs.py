"""From files to parsed documents, through spaCy where that is needed or asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .document import Document
from .errors import UsageError
from .files import PathLike
from .formats import parse_document, read_corpus
from .formats.raw import RawDocument
from .language.module import Language, load_language
from .plaintext.parsing import parse_text, reparse


def parsed_document(raw: RawDocument, language: Language, parser: str | None) -> Document:
    if raw.format == "text":
        return parse_text(raw.text, Path(raw.source).name.partition(".")[0], language, parser, raw.source)
    return with_parser([parse_document(raw)], language, parser)[0]


def with_parser(documents: Iterable[Document], language: Language, parser: str | None) -> list[Document]:
    return list(reparse(documents, language, parser) if parser else documents)


def annotated_corpora(
    paths: Sequence[PathLike], langs: Sequence[str], parser: str | None = None, columns: str = "gold"
) -> list[tuple[list[Document], Language]]:
    """`langs` has one language for all paths, or one for each."""
    if len(langs) not in (1, len(paths)):
        raise UsageError(f"give one language for all {len(paths)} inputs, or one for each in the same order")
    languages = {name: load_language(name) for name in dict.fromkeys(langs)}
    corpora = []
    for index, path in enumerate(paths):
        language = languages[langs[index % len(langs)]]
        # A corpus folder's held-out splits must not slip into training.
        own = split_file(path, "train") or path
        corpora.append((with_parser(read_corpus([own], columns), language, parser), language))
    return corpora


def split_file(folder: PathLike, split: str) -> Path | None:
    """A corpus folder's `train.conllu`, `xx-ud-dev.conllu.gz`, `train/` or the like."""
    entries = sorted(Path(folder).iterdir()) if Path(folder).is_dir() else []
    return next((e for e in entries if e.name.partition(".")[0].replace("_", "-").rpartition("-")[2] == split), None)
