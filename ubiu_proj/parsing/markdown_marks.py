"""Hiding Markdown's marks and code: the parser says where the text is, and all between is overwritten.

Plain prose takes the same route, so what Markdown would misread in a novel is given back: indented verse, a dash
before a speaker's turn, a backtick that opens a quotation, and tildes between scenes.
"""

import re
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from ubiu_proj.parsing.fillers import BREAK, CODE, GONE, overwrite

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
)
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image", "FootnoteReference"}
#: The line after one of these is no continuation of it.
_ONE_LINE = {"Heading", "TableHead", "TableRow"}
#: Elements, with their first character, that plain prose does not hold by chance.
_SURE_MARKS = {("Heading", "#"), ("CodeBlock", "`"), ("Link", "[")}
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_TILDE_FENCE = re.compile(r"(?m)^[ >]*+~{3,}+ ?[a-z{]\S*+ *$|(?:\A|\n *+\n) *+~{3,}+ *+\n *+\S")
_SIGN_OF_CODE = re.compile(r"\w ?= ?\S|[{}]|\w\(|[a-z]_[a-z]| --?[a-z]|^\s*(?:[$#] |//|</?\w)")
_LINES = re.compile(r"(?m)^.*\S.*(?:\n.*\S.*)*")


class _Event(NamedTuple):
    #: Such as "Text", or "Heading" for a heading's start and for its end.
    name: str
    is_end: bool
    details: Any
    start: int
    end: int


def _events(text: str) -> list[_Event]:
    # The parser counts bytes, so it gets one for each character.
    source = _NOT_ASCII.sub(",", text.replace("•", "*"))
    if "~~~" in source and not _TILDE_FENCE.search(source):
        source = source.replace("~~~", "***").replace("*~~", "***").replace("*~", "**")
    events = []
    for event, place in pyromark.events_with_range(source, options=_OPTIONS):
        kind, content = _named(event)
        name, details = _named(content) if kind in ("Start", "End") else (kind, content)
        events.append(_Event(name, kind == "End", details, place["start"], place["end"]))
    return events


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def without_markdown(text: str, is_verse: bool = False) -> tuple[str, list[tuple[int, int]]]:
    """The masked text, and the spans that hold HTML. `is_verse` is for an indented block that was found to be prose."""
    opening = text.lstrip()[:9].lower()
    if opening.startswith(("<!doctype", "<html", "<?xml")):
        return text, [(0, len(text))]
    events = _events(text)
    marked = (event for event in events if event.details != "Indented" and not event.is_end)
    is_markdown = any((event.name, text[event.start : event.start + 1]) in _SURE_MARKS for event in marked)
    if opening.startswith("<") and not is_markdown and text.rstrip().endswith(">") and "</" in text:
        return text, [(0, len(text))]
    masker = _Masker(text, is_markdown, is_verse, has_list=sum(event.name == "Item" for event in events) > 2)
    for event in events:
        masker.take(event)
    masker.skip_to(len(text))
    return "".join(masker.characters), masker.html


class _Masker:
    def __init__(self, text: str, is_markdown: bool, is_verse: bool, has_list: bool) -> None:
        self.text, self.characters = text, list(text)
        self.is_markdown, self.is_verse, self.has_list = is_markdown, is_verse, has_list
        self.html: list[tuple[int, int]] = []
        #: All before `done` is settled. `filler` is for the marks from there to the next text.
        self.done, self.filler, self.must_break = 0, BREAK, False

    def take(self, event: _Event) -> None:
        name, is_end, details, start, end = event
        if is_end and name not in _INLINE:
            self.filler, self.must_break = BREAK, self.must_break or name in _ONE_LINE
        elif is_end or start < self.done:  # within an image or a block of code
            pass
        elif name == "Text":
            self.keep(start, end)
        elif name in ("SoftBreak", "HardBreak"):
            self.filler = " " if self.filler == GONE else self.filler
        elif name in ("Code", "InlineMath", "DisplayMath"):
            self.keep(start, end, None if self._is_prose_span(start, end) else CODE)
        elif name == "Image" or (name == "Link" and details["link_type"] in ("Autolink", "Email")):
            self.keep(start, end, " ")
        elif name in ("InlineHtml", "HtmlBlock"):
            self.keep(start, end)
            self.html.append((start, end))
        elif name == "CodeBlock" and details == "Indented":
            self._indented(start, end)
        elif name == "CodeBlock":
            self.keep(start, end, BREAK)
        elif name == "Item" and not self.is_markdown and self._is_prose_item(start, end):
            self.keep(start, self.text.find(" ", start, end) + 1 or start)
        elif name not in _INLINE:
            self.filler = BREAK

    def skip_to(self, start: int) -> None:
        """Marks within a line vanish. Those between lines leave the white space, which tells paragraphs apart."""
        gap = self.text[self.done : start]
        if self.filler == GONE:
            overwrite(self.characters, self.done, start, GONE)
        elif gap.strip():
            self.characters[self.done : start] = (mark if mark.isspace() else self.filler for mark in gap)
        elif self.must_break and gap.count("\n") == 1:
            self.characters[self.done] = BREAK

    def keep(self, start: int, end: int, filler: str | None = None) -> None:
        """Settle a span, as it is or overwritten by `filler`."""
        self.skip_to(start)
        if filler:
            overwrite(self.characters, start, end, filler)
        self.done, self.filler, self.must_break = end, GONE, False

    def _is_prose_span(self, start: int, end: int) -> bool:
        """Whether the closing mark opens something: a second quotation in an old novel, or a second price."""
        inside = self.text[start:end].strip("`$")
        is_plural = self.is_markdown and self.text[start] == "`" and inside[-1:].isalnum()
        opens_a_word = self.text[end : end + 1].isalnum() and not is_plural
        return opens_a_word or (inside[-1:].isspace() and not inside[:1].isspace())

    def _is_prose_item(self, start: int, end: int) -> bool:
        """A dash that opens a speaker's turn, a wrapped line that happens to begin with a mark, or a German date."""
        marker, _, rest = self.text[start : min(end, start + 2_000)].strip().partition(" ")
        if marker == "-" and not rest[:1].islower() and rest.endswith(tuple(".!?…,")):
            return True
        follows_a_word = self.text[max(0, start - 80) : start].rstrip(" \t")[:-1].rstrip(" \t")[-1:].isalpha()
        return not self.has_list and (marker[:1].isdigit() or follows_a_word)

    def _indented(self, start: int, end: int) -> None:
        self.keep(start, end)
        for found in _LINES.finditer(self.text[start:end]):
            lines, place = found[0].split("\n"), start + found.start()
            if self._is_code(lines):
                overwrite(self.characters, place, start + found.end(), BREAK)
            elif not self.is_verse:
                self._verse(lines, place)

    def _is_code(self, lines: list[str]) -> bool:
        first, last = lines[0].strip(), lines[-1].strip()
        is_sentence = not first[:1].islower() and last.rstrip("\"'”’»)_*").endswith(tuple(".!?…,:"))
        signs = sum(bool(_SIGN_OF_CODE.search(line)) for line in lines)
        return not is_sentence and (self.is_markdown or 2 * signs >= len(lines) or (signs > 0 and first[0].islower()))

    def _verse(self, lines: list[str], place: int) -> None:
        """Read the lines again without their indentation."""
        bare = [line.lstrip(" \t") for line in lines]
        masked, html = without_markdown("\n".join(bare), is_verse=True)
        self.html += [(place, place + len("\n".join(lines)))] if html else []
        done = 0
        for line, words in zip(lines, bare, strict=True):
            self.characters[place + len(line) - len(words) : place + len(line)] = masked[done : done + len(words)]
            place, done = place + len(line) + 1, done + len(words) + 1
