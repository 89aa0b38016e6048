"""Whether a mention and a name agree in number. The linker has seen to sex and gender."""

from ubiu_proj.rewriting.naming import Name
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN


def differ(first: str, second: str) -> bool:
    return first != second and UNKNOWN not in (first, second)


def number_of(surface: Surface, mention: Mention) -> str:
    is_many = surface.conjuncts(mention) or surface.dependents(mention.head, "counted")
    return "Pl" if is_many else surface.tag("number")[mention.head]


def agrees(surface: Surface, pronoun: int, name: Name, number: str) -> bool:
    """`number` is that of the name's whole phrase."""
    wanted, being = surface.tag("wants")[pronoun], surface.being[name.head]
    if not differ(surface.tag("number")[pronoun], number):
        return wanted != "plural" or number == "Pl"
    if wanted == UNKNOWN:
        return surface.flag("possessive")[pronoun]  # it may agree with what is owned
    if wanted == "plural":  # "the band" may be *they*, and so may "a student" where no verb would have to change
        is_anyone = being == "person" and not name.is_proper
        return being == "group" or (is_anyone and not surface.flag("shows_number")[pronoun])
    return wanted == "thing" and name.is_proper and being != "person"  # the United States is *it*
