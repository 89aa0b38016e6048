"""Whether what a pronoun's form says of its referent is true of a name."""

from ubiu_proj.rewriting.naming import Name
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN


def differ(first: str, second: str) -> bool:
    return first != second and UNKNOWN not in (first, second)


def agrees(surface: Surface, pronoun: int, name: Name, number: str) -> bool:
    """`number` is that of the name's whole phrase."""
    tag, wanted, being = surface.tag, surface.tag("wants")[pronoun], surface.being[name.head]
    has_other_number = differ(tag("number")[pronoun], number)
    if wanted == UNKNOWN:
        if surface.flag("possessive")[pronoun]:  # it may agree with what is owned
            return True
        gender = tag("sex" if name.is_proper else "gender")[name.head]  # taggers guess a name's gender badly
        return not has_other_number and (number == "Pl" or not differ(tag("gender")[pronoun], gender))
    if has_other_number and wanted == "plural":
        # "The band lost their way" can be said with "the band's", but a verb would have to change.
        may_be_they = being == "group" or (being == "person" and not name.is_proper)
        return may_be_they and not surface.flag("subject" if name.is_proper else "shows_number")[pronoun]
    if has_other_number:
        return wanted == "thing" and name.is_proper and being in ("group", "place")  # the United States is *it*
    if wanted == "plural" or number == "Pl":
        return number == "Pl"
    classes = tag("agreement")[pronoun], tag("agreement")[name.head]
    if UNKNOWN not in classes and name.is_proper == surface.flag("name")[name.head]:
        return not set(classes[0]).isdisjoint(classes[1])
    if wanted == "thing":
        # A recogniser takes many a place or a product for a person, and a *handler* may be either.
        is_unsure = name.is_proper or classes[1] == UNKNOWN
        return being != "person" or (is_unsure and tag("gender")[name.head] == UNKNOWN)
    return not differ(tag("gender")[pronoun], tag("gender")[name.head])
