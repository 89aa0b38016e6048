"""A book's chapters, by their headings."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ubiu_proj.language.module import Language
from ubiu_proj.text.story import spelling

OPENING = "(opening)"
_NUMBER = re.compile(r"(?:\d{1,3}|(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))\b")
_LINE = re.compile(r"(?m)^[^\S\n]*(\S.*)$")
_WORD = re.compile(r"\w+")
#: In code points: the longest heading, and the shortest chapter, so that a table of contents makes none.
_LONGEST_HEADING, _SHORTEST_CHAPTER = 150, 200
#: A text without headings is cut into at most so many parts, of at least so many code points.
_PARTS, _SHORTEST_PART = 20, 3000


@dataclass
class Chapter:
    #: The book's own heading. A text without any is cut into parts that are titled by percent.
    title: str
    start: int
    end: int
    #: Its place among the numbered chapters. A preface has none.
    number: int | None = None


class _Heading(NamedTuple):
    start: int
    end: int
    title: str
    is_numbered: bool


def find_chapters(text: str, language: Language) -> list[Chapter]:
    lines = list(_LINE.finditer(text))
    headings = _without_contents(_headings(text, lines, language), len(text))
    if not any(heading.is_numbered for heading in headings):
        # Titles in capitals are headings only in a book that numbers none.
        capitals = [line for line in lines if line[1].isupper() and _is_title(line[1]) and _stands_alone(text, line)]
        headings = _without_contents([_Heading(*line.span(), line[1].strip(), True) for line in capitals], len(text))
    if len(headings) < 2 and not (headings and headings[0].start < _SHORTEST_CHAPTER):
        count = min(max(len(text) // _SHORTEST_PART, 1), _PARTS)
        cuts = pairwise(part * len(text) // count for part in range(count + 1))
        return [Chapter(f"{part / count:.0%} to {(part + 1) / count:.0%}", *cut) for part, cut in enumerate(cuts)]
    if len(text[: headings[0].start].strip()) >= _SHORTEST_CHAPTER:
        headings.insert(0, _Heading(0, 0, OPENING, False))
    chapters, number = [], 0
    for heading, span in zip(headings, pairwise([0, *(each.start for each in headings[1:]), len(text)]), strict=True):
        number += heading.is_numbered
        chapters.append(Chapter(heading.title, *span, number if heading.is_numbered else None))
    return chapters


def _headings(text: str, lines: list[re.Match[str]], language: Language) -> list[_Heading]:
    is_chapter, is_unnumbered = map(language.lists.union, ("@chapter_words", "@unnumbered_chapters"))
    found = []
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        title = " ".join(line[1].strip("#*_ \t\r").split())
        words = _WORD.findall(title)
        if not words or len(title) > _LONGEST_HEADING or not (title[0].isupper() or title[0].isdigit()):
            continue
        is_bare = len(words) <= 3 and not title.endswith(("?", "!", ",", '"', "”"))
        if is_unnumbered(words[0].lower()) and is_bare and _stands_alone(text, line):
            found.append(_Heading(*line.span(), title, False))
            continue
        if is_chapter(words[0].lower()) and len(words) > 1:
            # As in "Chapter 3. The Storm", "Chapter One: The Storm" and "Chapter the Third".
            is_heading = not words[-1].islower() and (is_bare or _is_title(title) or bool(_NUMBER.fullmatch(words[1])))
            is_heading |= bool(re.match(r"\w+ [\w-]+\s*[.:—–]+\s*\w", title))
        elif number := _NUMBER.match(title):
            # As in "XII" and "I. THE STORM".
            rest = title[number.end() :]
            is_heading = rest in ("", ".") or (rest.lstrip()[0] in ".:—–-" and (rest.isupper() or _is_title(rest)))
        else:
            # As in "Drittes Kapitel".
            is_heading = is_bare and len(words) == 2 and is_chapter(words[1].lower()) and not words[1].islower()
        if line[1].startswith("#") or (is_heading and _follows_a_break(text, line)):
            if is_bare and below and _is_title(below[1]) and _stands_alone(text, below, before=False):
                subtitle = below[1].strip()
                if not is_chapter(subtitle.split()[0].lower()) and not _NUMBER.fullmatch(subtitle):
                    title = f"{title.rstrip('.')}. {subtitle}"
            found.append(_Heading(*line.span(), title, True))
    return found


def _is_title(line: str) -> bool:
    """Short, and not ended as a sentence or a quotation is."""
    line = line.strip()
    is_short = 2 * len(line) < _LONGEST_HEADING
    return is_short and (line[-1].isalnum() or line[-1] == ")") and line[0] not in "\"“‘'—–-«„(["


def _follows_a_break(text: str, line: re.Match[str]) -> bool:
    """It is no line in the middle of a wrapped sentence."""
    above = text[max(0, line.start() - _LONGEST_HEADING) : line.start()].removesuffix("\n").rpartition("\n")[2].strip()
    return not above or not (above[-1].islower() or above[-1] in ",;") or (_is_title(above) and above.istitle())


def _stands_alone(text: str, line: re.Match[str], before: bool = True) -> bool:
    below = text[line.end() + 1 : line.end() + _LONGEST_HEADING].partition("\n")[0].strip()
    is_apart_below = not below or (len(below) > 2 * len(line[1]) and below[0].isupper())
    return is_apart_below and (not before or _follows_a_break(text, line))


def _without_contents(headings: list[_Heading], size: int) -> list[_Heading]:
    """A heading that no text follows is a line of the contents, or a volume's. So is their last line, if it recurs."""
    ends = [*(heading.start for heading in headings[1:]), size]
    is_empty = [end - heading.end < _SHORTEST_CHAPTER for heading, end in zip(headings, ends, strict=False)]
    later = Counter(spelling(heading.title) for heading in headings)
    kept = []
    for place, heading in enumerate(headings):
        later[spelling(heading.title)] -= 1
        ends_contents = place > 2 and all(is_empty[place - 3 : place]) and later[spelling(heading.title)] > 0
        if not is_empty[place] and not ends_contents:
            kept.append(heading)
    return kept
