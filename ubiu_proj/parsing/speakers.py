"""Who speaks in a transcript, a chat or a play: lines that begin with `Name:`, with or without a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from ubiu_proj.language.module import Language
from ubiu_proj.parsing.fillers import GONE

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:[^\S\n]?[AaPp]\.?[Mm]\b\.?)?"
_TIME = rf"[\[(]?(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})?[\])]?"
_WORD = r"[\p{L}\d][\p{L}\d.'’_-]{0,24}+"
_GAP = r"[ \t\0]{0,12}+"
_LABEL = (
    rf"[ \t\0\2]*+(?:(?<time>{_TIME}){_GAP}(?:[-–|]{_GAP})?)?"
    rf"(?<name>(?=\p{{L}}){_WORD}(?: (?!{_CLOCK}){_WORD}){{0,3}}){_GAP}"
    rf"(?:(?<time>{_TIME}){_GAP}(?:(?<colon>:)|$)|(?:\([^()\n]{{1,40}}\){_GAP})?(?<colon>:)(?=\0*(?:\s|$)))"
    rf"\0*(?: (?<time>[\[(]{_CLOCK}[\])]))?"
)
# A play's speaker may stand in capitals with a full stop.
_PART = r"(?m)^[ \t\0\2]*+(?<name>\p{Lu}{2,20}+(?:\.? \p{Lu}{2,20}+){0,2})\0*(?<stop>\.)\0*(?=\s+\S)"
_TIME_LINE = rf"(?m)^(?:\d{{1,5}} ?\n(?=.{{0,20}}-->))?{_TIME}[ \t]*$"
_compiled = cache(regex.compile)
#: In characters. A line that is longer than the second may be wrapped, and go on in the next.
_LONGEST_LABEL, _WRAPPED_LINE = 200, 50
_FEWEST_REPEATS = 3
_LINES_PER_TURN = 12


@dataclass
class Label:
    """What begins a line. `speaker` is empty for a label such as "Note:"."""

    speaker: str
    name: tuple[int, int]
    end: int


def without_times(text: str, filler: str) -> str:
    """Overwrite each line that has nothing but a time, and a subtitle's number before it."""
    return _compiled(_TIME_LINE).sub(lambda found: filler * len(found[0]), text)


def with_colons(text: str) -> str:
    """In a play, write `ANNA.` as `ANNA:`. There at least two names each begin several lines of text."""
    parts = list(_compiled(_PART).finditer(text))
    counts = Counter(found["name"] for found in parts)
    is_play = sum(count > 1 for count in counts.values()) > 1 and 2 * len(counts) <= len(parts)
    if not is_play or _LINES_PER_TURN * len(parts) < text.count("\n"):
        return text
    characters = list(text)
    for found in parts:
        characters[found.start("stop")] = ":"
    return "".join(characters)


def find_labels(text: str, lines: list[tuple[int, int]], language: Language) -> dict[int, Label]:
    """By the number of the line. A doubtful name counts only in a dialogue, where it is one of several."""
    is_name, is_role, is_noun, is_heading, is_participant = map(
        language.lists.union, ("@first_name", "@role", "@no_role", "@heading", "@participant")
    )
    labels, sure, doubtful, is_dialogue = {}, set(), Counter[str](), False
    for number, found in _labelled_lines(text, lines, language):
        (start, end), name = lines[number], found["name"]
        words = [word.lower() for word in name.split() if not word.isdigit()]
        said = text[start + found.end() : end].strip(f" \t{GONE}")
        is_sentence = said[-1:] in ".!?"
        is_person = is_name(words[0]) or is_role(words[0]) or is_role(words[-1])
        is_thing = is_noun(words[0]) or is_noun(words[0][:-1])  # the last letter may be a plural's
        labels[number] = Label(name, (start + found.start("name"), start + found.end("name")), start + found.end())
        if is_heading(words[0]) or is_heading(words[-1]) or (is_thing and not is_person):
            labels[number].speaker = ""
        elif (found["time"] and (found["colon"] or is_name(words[0]))) or (
            is_name(words[0]) and not name.islower() and not any(map(is_noun, words)) and is_sentence
        ):
            sure.add(name)
        else:
            doubtful[name] += 1
            is_dialogue |= doubtful[name] > 1 and (is_person or is_sentence)
            is_dialogue |= (is_person and is_sentence) or any(map(is_participant, regex.findall(r"\w+", said.lower())))
    if (is_dialogue or sure) and len(sure | doubtful.keys()) > 1:
        is_dense = _LINES_PER_TURN * len(labels) >= sum(start < end for start, end in lines)
        sure |= {name for name, count in doubtful.items() if is_dense or count >= _FEWEST_REPEATS}
    for label in labels.values():
        label.speaker = label.speaker if label.speaker in sure else ""
    return labels


def _labelled_lines(
    text: str, lines: list[tuple[int, int]], language: Language
) -> "Iterator[tuple[int, regex.Match[str]]]":
    is_particle, previous = language.lists.union("@name_particle"), -1
    for number, (start, end) in enumerate(lines):
        line = text[start : min(end, start + _LONGEST_LABEL)]
        if ":" not in line or not (found := _compiled(_LABEL).match(line)):
            continue
        words = found["name"].split()
        above = text[slice(*lines[number - 1])].rstrip(f" \t{GONE}") if number - 1 > previous else ""
        is_unfinished = len(above) > _WRAPPED_LINE and (above[-1].islower() or above[-1] in ",;")
        is_like_a_name = len(words) == 1 or all(not word[0].islower() or is_particle(word) for word in words)
        if is_like_a_name and (found["time"] or not is_unfinished):
            previous = number
            yield number, found
