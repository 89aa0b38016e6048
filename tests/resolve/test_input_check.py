import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.language import identifying
from ubiu_proj.resolve.loading import load_resolver

from ..helpers import sketch

ENGLISH = """When the ferry came in , the whole village went down to the quay to see who was on it . There were
more anyone had expected , and some of them had brought their own food . She said that it would be a long night , but
nobody wanted to go home before the last of the luggage had been carried up the hill ."""
DUTCH = """Toen de veerboot in de haven was , ging het hele dorp naar de kade om te zien wie er aan boord was . Er
waren meer mensen dan we hadden verwacht , en sommigen hadden hun eigen eten bij zich . Ze zei dat het een lange nacht
zou worden , maar niemand wilde naar huis voordat alle bagage boven was ."""
LIST = (
    "Ingredients : flour , sugar , butter , eggs , milk , salt , vanilla , cinnamon , nutmeg , raisins , honey . " * 9
)
SQUAD = "The squad is " + "Sergio de la Fuente , Juan del Río , María de los Ángeles , " * 8


@pytest.fixture(scope="module")
def english():
    return load_resolver("en")


def document(text, tag="NOUN"):
    return sketch(*(f"{word}/{tag}/0/root" for word in text.split()))


@pytest.mark.parametrize("tag", ["NOUN", "PROPN"])
def test_a_foreign_document_is_refused_whatever_its_neighbours_and_tags(english, tag):
    foreign = document(DUTCH, tag)
    foreign.name = "veerboot"
    with pytest.raises(UbiuError, match=r"'veerboot' does not look like the model's language, 'en', but like 'nl'"):
        english.run([*[document(ENGLISH)] * 5, foreign])


@pytest.mark.parametrize("text", [LIST, SQUAD, ENGLISH.upper(), f"{DUTCH} " * 6 + f"{ENGLISH} " * 12, "De hond ."])
def test_odd_english_and_what_is_too_short_to_judge_are_accepted(english, text):
    assert len(english.run([document(text)]).chains.documents) == 1


def test_ordinary_text_does_not_load_the_identifier(english):
    identifying._identifier.cache_clear()
    english.run([document(ENGLISH)])
    assert identifying._identifier.cache_info().misses == 0
