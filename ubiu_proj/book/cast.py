"""The characters of a story, each with a name of its own, and with the user's corrections."""

from collections import Counter
from collections.abc import Sequence

from ubiu_proj.book.cast_file import GivenCast
from ubiu_proj.book.records import Character
from ubiu_proj.text.naming import NARRATOR, names_of
from ubiu_proj.text.story import Figure, Story, spelling
from ubiu_proj.text.surface import Surface

#: A longer chain without a name is a heap of "we" or "they" that was once taken for a speaker.
_MENTIONS_A_QUOTATION = 40
#: In a larger cast, a name that comes up once and never speaks is left out.
_SMALL_CAST = 30
#: By the index of a story's figure.
Cast = dict[int, Character]


def cast_of(story: Story, surface: Surface, given: GivenCast) -> Cast:
    """Figures that have one name in the user's cast share one character."""
    narrator = next((name for name, entry in given.entries.items() if entry.narrator), "")
    chosen = {name: Character(name, [], entry.gender or "", 0, 0) for name, entry in given.entries.items()}
    characters, taken = {}, Counter(chosen.keys())
    spoken = Counter(said.speaker for said in story.quotations)
    for number, figure in sorted(enumerate(story.figures), key=lambda pair: -len(pair[1].references)):
        name, *aliases = names_of(figure, surface) or [""]
        if given_name := (figure.narrates and narrator) or figure.given_name:
            character = chosen[given_name]
            found = [] if name == NARRATOR else [name, *aliases]
            character.aliases = distinct(given_name, [*character.aliases, *found])
            character.gender = character.gender or figure.gender
            if given.entries[given_name].character:
                characters[number] = character
        elif name and _is_character(figure, spoken[number], len(story.figures)):
            characters[number] = Character(unique(name, taken), distinct(name, aliases), figure.gender, 0, 0)
    return characters


def _is_character(figure: Figure, quotations: int, figures: int) -> bool:
    if any(each.kind == "name" for each in figure.references):
        return quotations > 0 or len(figure.references) > 1 or figures <= _SMALL_CAST
    return figure.narrates or len(figure.references) <= _MENTIONS_A_QUOTATION * quotations


def distinct(name: str, aliases: Sequence[str]) -> list[str]:
    """The aliases that differ from the name and from each other by more than case and stops."""
    first: dict[str, str] = {}
    for alias in (name, *aliases):
        first.setdefault(spelling(alias), alias)
    return list(first.values())[1:]


def unique(name: str, taken: Counter[str]) -> str:
    """The name, with a number if it is taken. `taken` counts it."""
    numbered = name
    while taken[numbered]:
        taken[name] += 1
        numbered = f"{name} ({taken[name]})"
    taken[numbered] += 1
    return numbered
