"""From files to parsed documents, through a parser where that is needed or asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Protocol

from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.files import PathLike, document_name
from ubiu_proj.formats import parse_document, read_corpus
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import Language, load_language
from ubiu_proj.text.document import Document


class Parser(Protocol):
    def texts(self, texts: Sequence[str], names: Sequence[str]) -> list[Document]: ...

    def lines(self, lines: Sequence[str], name: str) -> Document:
        """Each line is one sentence, and none is empty."""

    def words(self, documents: Iterable[Document]) -> list[Document]:
        """Copies with a new parse, which keep their words, sentences and chains."""


class Parsing:
    """Plain text and bare words get a parse. With `afresh`, so do documents that have one."""

    def __init__(self, load: Callable[[], Parser], afresh: bool = False) -> None:
        self.parser, self._afresh = cache(load), afresh

    def documents(self, sources: Iterable[RawDocument | Document]) -> list[Document]:
        """In the order given. All texts are parsed together, and so are all bare words."""
        given = list(map(opened, sources))
        done = {n: source for n, source in enumerate(given) if isinstance(source, Document)}
        if bare := {n: d for n, d in done.items() if len(d) and (self._afresh or not d.is_parsed)}:
            done |= zip(bare, self.parser().words(bare.values()), strict=True)
        if plain := {n: source for n, source in enumerate(given) if isinstance(source, RawDocument)}:
            names = [raw.name or document_name(raw.source) for raw in plain.values()]
            done |= zip(plain, self.parser().texts([raw.text for raw in plain.values()], names), strict=True)
            for number, raw in plain.items():
                done[number].source, done[number].original = raw.source, raw.record
        return [done[number] for number in range(len(given))]


def opened(source: RawDocument | Document) -> RawDocument | Document:
    """A document, unless it is plain text."""
    return parse_document(source) if isinstance(source, RawDocument) and source.format != "text" else source


def annotated_corpora(
    paths: Sequence[PathLike], langs: Sequence[str], columns: str = "gold"
) -> list[tuple[list[Document], Language]]:
    """`langs` has one language for all paths, or one for each."""
    if len(langs) not in (1, len(paths)):
        raise UsageError(f"give one language for all {len(paths)} inputs, or one for each in the same order")
    languages = {name: load_language(name) for name in dict.fromkeys(langs)}
    # A corpus folder's held-out splits must not slip into training.
    return [
        (read_corpus([split_file(path, "train") or path], columns), languages[name])
        for path, name in zip(paths, cycle(langs))
    ]


def split_file(folder: PathLike, split: str) -> Path | None:
    """A corpus folder's `train.conllu`, `xx-ud-dev.conllu.gz`, `train/` or the like."""
    entries = sorted(Path(folder).iterdir()) if Path(folder).is_dir() else []
    return next((e for e in entries if e.name.partition(".")[0].replace("_", "-").rpartition("-")[2] == split), None)
