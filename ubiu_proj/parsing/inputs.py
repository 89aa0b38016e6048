"""From files to parsed documents, through spaCy where that is needed or asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.files import PathLike, document_name
from ubiu_proj.formats import parse_document, read_corpus
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import Language, load_language
from ubiu_proj.parsing.spacy_parser import parse_text, reparse
from ubiu_proj.text.document import Document


def parsed_document(raw: RawDocument, language: Language, parser: str | None) -> Document:
    if raw.format == "text":
        return parse_text(raw.text, document_name(raw.source), language, parser, raw.source)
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
