"""Which words count as forms of one."""

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.text.base_forms import base_forms
from ubiu_proj.text.batch import Batch

from ..helpers import sketch


def document_of(words):
    """Each word is form/UPOS/FEATS, and a sentence of its own."""
    return sketch(*("{}/{}/0/root/{}".format(*word.split("/")) for word in words.split()))


def bases(*documents):
    return base_forms(Batch(documents, [load_language("ud")] * len(documents))).strings()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Nowakowi/PROPN/Case=Dat Nowak/PROPN/Case=Nom Nowaka/PROPN/Case=Gen", "nowak nowak nowak"),
        ("Варшаве/PROPN/Case=Loc Варшаву/PROPN/Case=Acc", "варшаве варшаве"),
        ("Bergens/PROPN/Case=Gen Bergen/PROPN/_", "bergen bergen"),
        ("Иван/PROPN/Case=Nom Иванов/PROPN/Case=Nom Иванову/PROPN/Case=Dat", "иван иванов иванов"),
        ("Daniel/PROPN/Case=Nom|Gender=Masc Danielę/PROPN/Case=Acc|Gender=Fem", "daniel danielę"),
        ("Iran/PROPN/Case=Nom Iraku/PROPN/Case=Gen", "iran iraku"),
        ("Paul/PROPN/_ Paula/PROPN/_", "paul paula"),
        ("Ankara'da/PROPN/Case=Loc Ankara'ya/PROPN/Case=Dat", "ankara ankara"),
        ("민수는/NOUN/_ 민수에게/ADV/_ 부산으로부터/ADV/_ 국가/NOUN/_ 국가의/NOUN/_", "민수 민수 부산 국가 국가"),
        ("Schule/NOUN/Case=Nom Schulen/NOUN/Case=Dat|Number=Plur", "schule schule+plural"),
        ("einem/DET/Case=Dat eine/DET/Case=Nom", "einem eine"),
    ],
)
def test_case_forms_share_a_base_and_other_words_do_not(words, expected):
    assert bases(document_of(words)) == expected.split()


def test_a_given_lemma_is_the_base():
    document = document_of("Pies/NOUN/Case=Nom psa/NOUN/Case=Gen")
    document.lemma[:] = ["pies", "pies"]
    assert bases(document) == ["pies", "pies"]


def test_another_document_changes_nothing():
    oblique = document_of("Nowaka/PROPN/Case=Gen")
    assert bases(document_of("Nowak/PROPN/Case=Nom"), oblique)[1:] == bases(oblique)
