"""A character's clean name and aliases, from the way in which the text writes them."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from ubiu_proj.discourse.characters import spelling

NARRATOR = "Narrator"


class Written(NamedTuple):
    """A name as one mention has it."""

    article: str
    title: str
    name: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def tallied(written: Sequence[Written]) -> Counter[Written]:
    """Spellings that differ only in case, stops or article count as their commonest."""
    groups: dict[str, Counter[Written]] = {}
    for own in written:
        groups.setdefault(spelling(own.title + own.name), Counter())[own] += 1
    return Counter({max(own, key=lambda w: (not w.name.isupper(), own[w])): own.total() for own in groups.values()})


def best_name(counts: Counter[Written], told: Container[str]) -> str:
    """The commonest, made fuller where the text does that often enough. `told` spells those that are not only calls."""
    # A title in lower case, as in "her brother Tom", stays only where it is the usual form.
    plain = max(counts, key=lambda own: (counts[own], not own.title.islower()))
    if len(plain.name.split()) > 1:
        return str(plain)
    fuller = Counter[Written]()
    for own, count in counts.items():
        words = own.name.split()
        is_name = spelling(own.name) in told or (bool(words) and spelling(words[0]) in told)
        if len(words) > 1 and plain.name in words and not own.name.isupper() and is_name:
            fuller[own._replace(title="" if len(words) > 1 and not plain.title else own.title)] += count
    titled = [
        own
        for own, count in counts.most_common()
        if own.title and not own.title.islower() and own.name == plain.name and count >= 0.25 * counts[plain]
    ]
    if fuller and not plain.title and (full := fuller.most_common(1)[0])[1] >= min(2, counts[plain] / 20):
        return str(full[0])
    return str(titled[0] if titled and not plain.title else plain)


def distinct(name: str, aliases: Sequence[str]) -> list[str]:
    """The aliases that differ from the name and from each other by more than case and stops."""
    first: dict[str, str] = {}
    for own in (name, *aliases):
        first.setdefault(spelling(own), own)
    return list(first.values())[1:]


def unique(name: str, taken: Counter[str]) -> str:
    """The name, with a number if it is taken. `taken` counts it."""
    numbered = name
    while taken[numbered]:
        taken[name] += 1
        numbered = f"{name} ({taken[name]})"
    taken[numbered] += 1
    return numbered
