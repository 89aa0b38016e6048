"""From files to parsed documents, through spaCy where that is needed or asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.files import PathLike, document_name
from ubiu_proj.formats import parse_document, read_corpus
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import Language, load_language
from ubiu_proj.parsing.spacy_parser import parse_texts, reparse
from ubiu_proj.text.document import Document


def parsed_document(raw: RawDocument, language: Language, parser: str | None) -> Document:
    return parsed_documents([raw], language, parser)[0]


def parsed_documents(raws: Iterable[RawDocument], language: Language, parser: str | None) -> list[Document]:
    """In the order given. All plain texts are parsed together, and so are the others if `parser` asks for it."""
    raws = list(raws)
    plain = [raw for raw in raws if raw.format == "text"]
    names = [raw.name or document_name(raw.source) for raw in plain]
    texts = parse_texts([raw.text for raw in plain], names, language, parser) if plain else []
    for raw, document in zip(plain, texts, strict=True):
        document.source, document.original = raw.source, raw.record
    others = with_parser((parse_document(raw) for raw in raws if raw.format != "text"), language, parser)
    queues = {True: iter(texts), False: iter(others)}
    return [next(queues[raw.format == "text"]) for raw in raws]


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
