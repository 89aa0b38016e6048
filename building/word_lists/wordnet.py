"""What English nouns stand for, by WordNet 3.0."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

BEINGS = ("person", "animal", "group", "place", "time", "thing", "abstract")
PERSON, ANIMAL, GROUP = range(3)
# WordNet's lexicographer files by number. All others are abstract.
_FILES = {18: "person", 5: "animal", 15: "place", 28: "time"} | dict.fromkeys((6, 8, 13, 17, 20, 27), "thing")
# Synsets, as a word and its sense number, whose hyponyms go elsewhere than their file says.
_ROOTS = {
    "person": "person.1 spiritual_being.1",
    "animal": "animal.1",
    "group": "social_group.1 people.1 animal_group.1 ethnic_group.1 citizenry.1",
    "place": "location.1 building.1 room.1 housing.1 way.6 facility.1 establishment.4 body_of_water.1 land.4 "
    "geological_formation.1 workplace.1 area.5",
}
_WOMAN = re.compile(r"(\([^)]*\) )?(an?|the|your) (\w+ )?(woman|girl|female|wife|sister|daughter|mother)\b(?!')(?! or)")


@dataclass
class _Synset:
    file: int
    words: list[str]
    above: list[str]
    is_instance: bool
    gloss: str


class WordNet:
    def __init__(self, folder: Path) -> None:
        def lines(name: str) -> list[str]:
            return [line for line in (folder / name).read_text().splitlines() if not line.startswith(" ")]

        self.synsets = {}
        for line in lines("data.noun"):
            data, _, gloss = line.partition(" | ")
            cells = data.split()
            words = cells[4 : 4 + 2 * int(cells[3], 16) : 2]
            above = re.findall(r"@i? (\d{8}) n", data)
            self.synsets[cells[0]] = _Synset(int(cells[1]), words, above, " @i " in data, gloss)
        self.senses = {cells[0]: cells[-int(cells[2]) :] for cells in map(str.split, lines("index.noun"))}
        self.counts: dict[tuple[str, int], int] = defaultdict(int)
        for key, sense, count in map(str.split, lines("cntlist.rev")):
            if "%1:" in key:
                self.counts[key.partition("%")[0], int(sense)] += int(count)
        self.roots = {
            self.senses[root[:-2]][int(root[-1]) - 1]: being for being in _ROOTS for root in _ROOTS[being].split()
        }
        self.being = cache(self._being)

    def _being(self, offset: str) -> str:
        synset = self.synsets[offset]
        if offset in self.roots:
            return self.roots[offset]
        inherited = [being for being in map(self.being, synset.above) if being in _ROOTS]
        return inherited[0] if inherited and synset.file not in (18, 5) else _FILES.get(synset.file, "abstract")

    def weighted_senses(self, word: str, named: bool = False) -> list[tuple[str, float]]:
        """A sense weighs what it was counted in running text, plus a little for its rank."""
        return [
            (offset, self.counts[word, rank] + 1 / rank)
            for rank, offset in enumerate(self.senses.get(word, []), 1)
            if self.synsets[offset].is_instance == named
        ]

    def shares(self, word: str, named: bool = False) -> np.ndarray | None:
        """The share of each of BEINGS in the word's uses, as a common noun or as a name."""
        shares = np.zeros(len(BEINGS))
        for offset, weight in self.weighted_senses(word, named):
            shares[BEINGS.index(self.being(offset))] += weight
        return shares / shares.sum() if shares.any() else None

    def is_woman(self, word: str) -> bool:
        senses = self.weighted_senses(word)
        return bool(senses) and all(_WOMAN.match(self.synsets[offset].gloss) for offset, _ in senses)


def classify(shares: np.ndarray) -> list[str]:
    """The lists that a noun belongs to: at most one of BEINGS, and those that tell of its rarer senses."""
    best = int(shares.argmax())
    alive = shares[PERSON] + shares[ANIMAL]
    lists = [BEINGS[best]] if shares[best] >= 0.6 or (best > GROUP and alive < 0.2) else []
    if not lists and best == GROUP and alive < 0.2:
        lists = ["group"]
    if lists == ["person"]:
        return lists + ["person_or_not"] * bool(shares[PERSON] < 0.9)
    if lists in ([], ["animal"]):
        return lists
    return (
        lists + ["person_or_not"] * bool(alive >= 0.1) + ["collective"] * bool(best != GROUP and shares[GROUP] >= 0.1)
    )
