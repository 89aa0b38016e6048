"""Whether a mention and a name agree in number. The linker has seen to sex and gender."""

from ubiu_proj.rewriting.chains import NamedChain
from ubiu_proj.rewriting.naming import Name
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN


def differ(first: str, second: str) -> bool:
    return first != second and UNKNOWN not in (first, second)


def number_of(surface: Surface, mention: Mention) -> str:
    is_many = surface.conjuncts(mention) or surface.dependents(mention.head, "counted")
    return "Pl" if is_many else surface.tag("number")[mention.head]


def agrees(surface: Surface, pronoun: int, source: Mention, name: Name, chain: NamedChain) -> bool:
    wanted, being, number = surface.tag("wants")[pronoun], surface.being[name.head], number_of(surface, source)
    if not differ(surface.tag("number")[pronoun], number):
        return wanted != "plural" or number == "Pl"
    if wanted == UNKNOWN:
        return surface.flag("possessive")[pronoun]  # it may agree with what is owned
    if wanted == "thing":
        return name.is_proper and being != "person"  # the United States is *it*
    if wanted != "plural":
        return False
    # A band may be *they*. Only the reader can tell a firm's name from a person's, whose *they* is more than one.
    if name.is_proper:
        return chain.type == "group" and (bool(chain.entity.type) or not surface.flag("subject")[pronoun])
    return being == "group" or (being == "person" and not surface.flag("shows_number")[pronoun])
