import numpy as np
import pytest

from ubiu_proj.discourse.roles import BOOK

from .stories import chains, needs_english, parsed, revised

pytestmark = needs_english
#: It makes a story of a short text.
TALK = "\n\n“Yes.”\n\n“No.”" * 3


@pytest.mark.parametrize(
    "people",
    [
        [["Margaret Holt", "Miss Meg Holt", "Miss Holt"], ["Mr. Holt"], ["Mrs. Holt"]],
        [["Margaret Holt", "Maggie", "Miss Meg Holt", "Miss Holt"]],
        [["Mr. John Carver", "Mr. Carver", "John"], ["Mrs. John Carver"]],
        [["Dr. Amos Finch", "Doctor Finch", "the doctor"], ["Lady Finch"]],
        [["Peter Lane", "Peter"], ["Susan Lane", "Susan"]],
    ],
)
def test_names_of_one_person(people):
    names = [name for person in people for name in person]
    document = parsed("\n\n".join(f"Then, {name} opened the door." for name in names) + TALK)
    entities = revised(document, "")
    is_subject = entities.heads.batch.flag("subject")[entities.heads.head]
    found, wanted = entities.entity[is_subject], np.repeat(range(len(people)), list(map(len, people)))
    assert ((found[:, None] == found) == (wanted[:, None] == wanted)).all()


def test_one_bad_pronoun_merges_nobody():
    text = "Then Peter left, and he ran. Later Robert came, and his dog too. Peter slept. Robert sang."
    assert chains(revised(parsed(text + TALK), "Peter he Robert his")) == ["Peter he Peter", "Robert his Robert"]


def test_a_short_article_keeps_the_models_chains():
    text = "Then Edith married. Later Daisy, as she was now called, met Robert. Robert stayed."
    assert chains(revised(parsed(text), "Edith Daisy she")) == ["Edith Daisy she"]


def test_a_pronoun_of_the_wrong_sex_leaves():
    assert chains(revised(parsed("Mrs. Holt sat down. Mr. Lane stood up. She smiled." + TALK), "Lane She")) == []


@pytest.mark.parametrize(("seen", "is_silas"), [("Silas", True), ("the weather", False)])
def test_in_a_book_a_trade_means_its_usual_bearer_if_he_is_on_the_scene(seen, is_silas):
    linked, later = "Then Silas came in, and the old COOK smiled. " * 4, f"We watched {seen}.\n\n“Eat,” said the cook."
    entities = revised(parsed(linked + "It rained on and on. " * (BOOK // 6) + later + TALK), "Silas COOK")
    forms = np.array(entities.heads.batch.column("form").strings())[entities.heads.head]
    assert (entities.entity[forms == "cook"][0] == entities.entity[forms == "Silas"][0]) == is_silas
