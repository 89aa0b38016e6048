"""Reading many books, each document of each file as one."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.parallel import Workers
from ubiu_proj.book.cast import unique
from ubiu_proj.book.cast_file import GivenCast
from ubiu_proj.book.reading import read_book
from ubiu_proj.book.records import Book
from ubiu_proj.discourse.roles import GIVEN_CAST
from ubiu_proj.formats import input_files, split_documents
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.mentions.labelling import with_heading
from ubiu_proj.resolve.loading import Resolvers


@dataclass
class Reader:
    resolvers: Resolvers
    cast: GivenCast | None = None

    def wanted(self) -> set[str]:
        """The names of the user's characters."""
        return {name for name, entry in self.cast.entries.items() if entry.character} if self.cast else set()

    def read(self, raw: RawDocument | UbiuError) -> Book | UbiuError:
        """A bad book is no reason to stop reading the others."""
        if isinstance(raw, UbiuError):
            return raw
        try:
            resolver = self.resolvers.for_input(raw)
            (document,) = resolver.parsed([raw])
            if self.cast and len(document):
                document = with_heading(document, f"# {GIVEN_CAST} = {json.dumps(self.cast.aliases())}")
            (document,) = resolver.resolve([document])
        except UsageError:
            raise
        except UbiuError as error:
            return error
        return read_book(document, resolver.language, self.cast)


class Shelf:
    def __init__(self, inputs: Sequence[str]) -> None:
        self._files = [file for path in inputs for file in input_files(path, plain_text=True)]
        if not self._files:
            raise UbiuError(f"{inputs[0]}: no books found; give a text file, or a folder that holds some")
        documents = self._documents()
        first = list(islice(documents, 2))
        self.is_lone, self._unread = len(first) == 1, chain(first, documents)

    def read(self, reader: Reader, workers: Workers) -> Iterator[tuple[str, Book | UbiuError]]:
        """Each book, with a name of its own that is safe for a folder. A lone book's is empty."""
        taken = Counter[str]()
        for book in workers.map(Reader.read, reader, self._unread):
            if isinstance(book, UbiuError) or self.is_lone:
                yield "", book
            else:
                name = re.sub(r"[^\w.() -]+", "_", book.name).strip(". ")[:60] or "book"
                # Some file systems do not tell case apart.
                yield name + unique(name.lower(), taken).removeprefix(name.lower()), book

    def _documents(self) -> Iterator[RawDocument | UbiuError]:
        for file in self._files:
            try:
                documents = split_documents(file)
                yield next(documents, None) or UbiuError(f"{file}: the file is empty; give one that holds a book")
                yield from documents
            except UsageError:
                raise
            except UbiuError as error:
                yield error
