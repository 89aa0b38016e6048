"""Each pair of a sketch gets the vote that the test gives it, so only grammar can keep it apart."""

import numpy as np
import pytest

from ubiu_proj.configuration.settings import Linking, Pairing
from ubiu_proj.linking.constraints import Conflict
from ubiu_proj.linking.entities import linked_entities
from ubiu_proj.linking.linker import Linker, untuned
from ubiu_proj.linking.rules import link_forward, link_groups
from ubiu_proj.memory.interface import verdicts_from
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.pairing.candidates import make_pairs

from ..helpers import sketch, text_of

SG, PL = "Number=Sing", "Number=Plur"
HE, SHE, IT = (f"Gender={gender}|{SG}|Person=3|PronType=Prs" for gender in ("Masc", "Fem", "Neut"))
THEY, PERSON = f"{PL}|Person=3|PronType=Prs", f"{SG}/NER=B-PERSON"


def linked(sentences, votes):
    heads = propose_heads(text_of(sketch(*sentences), "en"), "head", False)
    pairs = make_pairs(heads, Pairing(9))
    share = np.array([votes.get(pair, 0.0) for pair in zip(*(own.tolist() for own in pairs.heads), strict=True)])
    links = Linker(pairs, verdicts_from(share), Linking(accept="tuned", grammar=True)).link(untuned())
    rows = np.arange(len(heads))
    entities = linked_entities(heads, rows >= 0, rows, pairs, links, untuned())
    link_forward(entities, rows)
    link_groups(entities, rows)
    return entities, {Conflict(own) for own in links.conflict[share > 0]} - {Conflict.NONE}


@pytest.mark.parametrize(
    ("sentences", "votes", "conflict"),
    [
        (
            [f"doctor/NOUN/0/root/{SG}", f"she/PRON/0/root/{SHE}", f"he/PRON/0/root/{HE}"],
            {(0, 1): 1, (0, 2): 0.9},
            Conflict.SEX,
        ),
        ([f"Maria/PROPN/0/root/{PERSON}", f"it/PRON/0/root/{IT}"], {(0, 1): 1}, Conflict.AGREEMENT),
        (
            [f"Farmers/NOUN/2/nsubj/{PL} try/VERB/0/root selling/VERB/2/xcomp them/PRON/3/obj/{THEY}"],
            {(0, 3): 1},
            Conflict.SAME_CLAUSE,
        ),
        (["first/ADJ/2/amod train/NOUN/0/root", "second/ADJ/2/amod train/NOUN/0/root"], {(1, 3): 1}, Conflict.CONTRAST),
        (
            [f"{first}/PROPN/0/root/{PERSON} Holm/PROPN/1/flat/{SG}/NER=I-PERSON" for first in ("Peter", "John")],
            {(0, 2): 1},
            Conflict.NAMES,
        ),
        (
            [f"river/NOUN/0/root/{SG} {name}/PROPN/1/appos/{SG}" for name in ("Ouse", "Trent")],
            {(0, 2): 1},
            Conflict.NAMES,
        ),
        ([f"box/NOUN/0/root/{PL}", f"they/PRON/2/nsubj/{THEY} laugh/VERB/0/root"], {(0, 1): 1}, Conflict.ANIMACY),
    ],
)
def test_what_grammar_keeps_apart(sentences, votes, conflict):
    entities, conflicts = linked(sentences, votes)
    assert conflicts == {conflict} and entities.entity[0] != entities.entity[-1]


def test_an_object_may_be_the_subject_above_where_the_verb_has_another_doer():
    sentence = f"Maria/PROPN/2/nsubj/{PERSON} asked/VERB/0/root John/PROPN/2/obj/{PERSON} "
    sentence += f"help/VERB/2/xcomp her/PRON/4/obj/{SHE}"
    entities, conflicts = linked([sentence], {(0, 4): 1})
    assert not conflicts and entities.entity[0] == entities.entity[2]


@pytest.mark.parametrize(("name", "antecedent"), [("Maria", 1), ("John", -1)])
def test_a_pronoun_before_its_name(name, antecedent):
    sentence = (
        f"When/SCONJ/3/mark she/PRON/3/nsubj/{SHE} came/VERB/5/advcl {name}/PROPN/5/nsubj/{PERSON} waved/VERB/0/root"
    )
    assert linked([sentence], {})[0].antecedent.tolist() == [antecedent, -1]


def test_a_plural_for_two_people_unless_it_has_an_antecedent():
    sentences = [
        f"John/PROPN/2/nsubj/{PERSON} gave/VERB/0/root Maria/PROPN/2/iobj/{PERSON} pears/NOUN/2/obj/{PL}",
        f"They/PRON/0/root/{THEY}",
    ]
    assert linked(sentences, {})[0].parts == {3: [0, 1]} and not linked(sentences, {(3, 4): 1})[0].parts
