import numpy as np
import pytest

from ubiu_proj.discourse.characters import decide_characters
from ubiu_proj.discourse.dialogue import Dialogue

from .stories import chained, chains, needs_english, parsed

pytestmark = needs_english


def decided(text, merged=""):
    entities = chained(parsed(text), merged)
    return entities, decide_characters(entities, Dialogue(entities.heads.batch), np.array([True]))


@pytest.mark.parametrize(
    "people",
    [
        [["Margaret Holt", "Maggie", "Miss Meg Holt", "Miss Holt"], ["Mr. Holt"], ["Mrs. Holt"]],
        [["Mr. John Carver", "Mr. Carver", "John"], ["Mrs. John Carver"]],
        [["Dr. Amos Finch", "Doctor Finch", "the doctor"], ["Lady Finch"]],
        [["Peter Lane", "Peter"], ["Susan Lane", "Susan"]],
    ],
)
def test_names_of_one_person(people):
    names = [name for person in people for name in person]
    entities, characters = decided(" ".join(f"Then, {name} opened the door." for name in names))
    found = entities.entity[characters.named >= 0]
    wanted = np.repeat(range(len(people)), list(map(len, people)))
    assert ((found[:, None] == found) == (wanted[:, None] == wanted)).all()


def test_one_bad_pronoun_merges_nobody():
    entities, _ = decided(
        "Then Peter left, and he ran. Later Robert came, and his dog too. Peter slept.", "Peter he Robert his"
    )
    assert chains(entities) == ["Peter he Peter", "Robert his"]


def test_a_pronoun_of_the_wrong_sex_moves():
    entities, _ = decided("Mrs. Holt sat down. Mr. Lane stood up. She smiled.", "Lane She")
    assert chains(entities) == ["Holt She"]
