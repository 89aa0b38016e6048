"""A document's lines before they are parsed, and the checks that all readers share."""

from dataclasses import dataclass
from typing import Any

from ubiu_proj.base.errors import UbiuError, error_at
from ubiu_proj.text.passage import MAX_SENTENCE_WORDS, ROOT, UNPARSED


@dataclass
class RawDocument:
    """Splitting a file is cheap and parsing is not, so worker processes receive these."""

    format: str
    source: str
    first_line: int
    text: str
    #: SemEval-2010 only: "gold" or "predicted".
    columns: str = "gold"
    #: A "key" or a "response" is only scored, so a reader may skip the rest. A response's chains are its predicted
    #: ones, where it has both. For "editing", a file's own entity fields are kept.
    use: str = "any"
    #: For plain text from a line of jsonlines: its id, and the whole JSON object. They are the parsed document's
    #: `name` and `original`.
    name: str | None = None
    record: dict[str, Any] | None = None

    @property
    def file_format(self) -> str:
        """The format of the file that this came from, which is the one to write by default."""
        return self.format if self.record is None else "jsonl"

    def error(self, line: int, problem: str) -> UbiuError:
        return error_at(self.source, line, problem)

    def check_length(self, words: int, line: int) -> None:
        if words > MAX_SENTENCE_WORDS:
            raise self.error(
                line, f"this sentence has {words:,} words and the limit is {MAX_SENTENCE_WORDS:,}; split it"
            )


def parent_lookup(ids: list[str], start: int) -> dict[str, int]:
    """From what a HEAD cell may say to a row number."""
    lookup = dict(zip(ids, range(start, start + len(ids)), strict=True))
    lookup["0"] = ROOT
    lookup["_"] = lookup["-"] = UNPARSED
    return lookup
