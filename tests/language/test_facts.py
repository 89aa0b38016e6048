"""What the modules say of words: being, sex, agreement and the flags that constraints use."""

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.language.module import compile_language, load_language
from ubiu_proj.parsing.spacy_parser import parse_text
from ubiu_proj.text.words import Words

from ..helpers import sketch, text_of
from ..needs import needs_module

parsed = needs_module("spacy", "en_core_web_md", "de_core_news_md", "es_core_news_md", "it_core_news_md")


def facts(lang, text):
    language = load_language(lang)
    document = parse_text(text, "text", language)
    return document.form, Words([document], [language])


@parsed
@pytest.mark.parametrize(
    ("lang", "text", "word", "expected"),
    [
        ("en", "The doctor moved the table.", "doctor", "person U MFP"),
        ("en", "The doctor moved the table.", "table", "thing U N"),
        ("en", "The company sold the dog.", "company", "group U NP"),
        ("en", "The company sold the dog.", "dog", "animal U MFN"),
        ("en", "I met Hugo Sallow today.", "Sallow", "person M M"),
        ("en", "I met Mrs. John Sallow today.", "John", "person F F"),
        ("en", "Ann Thomas left, and then Thomas rang.", "Thomas", "person F F"),
        ("en", "Alex sold the car.", "Alex", "person U MF"),
        ("en", "Ginger forgot her coat.", "Ginger", "person F F"),
        ("en", "Add some ginger to the soup.", "ginger", "thing U N"),
        ("de", "Das Mädchen kaufte den Tisch.", "Mädchen", "person F FN"),
        ("de", "Das Mädchen kaufte den Tisch.", "Tisch", "thing U M"),
        ("de", "Dann kamen sie nach Hause.", "sie", "U U P"),
        ("de", "Ich sah sie gestern.", "sie", "U U FP"),
        ("es", "La ministra vendió sus libros.", "ministra", "person F F"),
        ("es", "La ministra vendió sus libros.", "sus", "U U MFP"),
    ],
)
def test_being_sex_and_agreement(lang, text, word, expected):
    forms, words = facts(lang, text)
    assert " ".join(words.column(tag).at(forms.index(word)) for tag in ("being", "sex", "agreement")) == expected


@parsed
@pytest.mark.parametrize(
    ("lang", "flag", "text", "expected"),
    [
        ("en", "dummy", "It is unclear whether talks will resume. The book is short, and it is easy to read.", "It"),
        ("en", "quantified", "No clerk and no guard saw the thief.", "clerk guard"),
        ("en", "contrastive", "She shut the old door and the lovely window.", "old"),
        ("en", "title", "Dr. Lee saw a doctor.", "Dr."),
        ("en", "vocative", "Thank you, Nora. I saw Tom, my cousin.", "Nora"),
        ("en", "disjoint_object", "He let them go, hurt himself and sat beside her.", "them"),
        ("en", "pronoun", "Ask IT about it.", "it"),
        ("de", "dummy", "Heute gibt es Suppe. Das Kind weint, weil es friert.", "es"),
        ("it", "disjoint_object", "Anna ha trovato un anello. Lo ha messo in tasca.", "Lo"),
    ],
)
def test_flags(lang, flag, text, expected):
    forms, words = facts(lang, text)
    assert " ".join(form for form, holds in zip(forms, words.flag(flag), strict=True) if holds) == expected


def test_a_stored_module_that_lacks_a_tag_or_flag():
    language = compile_language("xx", [("ud.toml", "[flags]\nhead = 'upos=PRON'\n")])
    words = Words([sketch("She/PRON/2/nsubj/Person=3|PronType=Prs ran/VERB/0/root")], [language])
    assert words.column("being").strings() == ["U", "U"] and not words.flag("personal").any()


def test_rules_build_on_flags_tags_and_installed_lists(tmp_path):
    (tmp_path / "xx.toml").write_text(
        "[flags]\n_fed = 'being=animal namesake.is=subject'\nhead = 'is=_fed'\n[lists]\nanimal = '@en.animal'\n"
        "[[number]]\nunknown = 'word=cat'\n[[number]]\nPl = 'upos=NOUN'\n"
    )
    document = sketch("dog/NOUN/2/nsubj bit/VERB/0/root cat/NOUN/2/obj/Number=Sing dog/NOUN/3/conj")
    words = text_of(document, str(tmp_path / "xx.toml"))
    assert words.flag("head").tolist() == [True, False, False, True]
    assert words.column("number").strings() == ["Pl", "U", "U", "Pl"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("[flags]\nname = 'sex=M'", "depend on each other"), ("[lists]\nmale = '@en.men'", "no word list 'en.men'")],
)
def test_mistakes(tmp_path, text, message):
    (tmp_path / "xx.toml").write_text(text)
    with pytest.raises(UbiuError, match=rf"xx.toml:2: .*{message}"):
        load_language(str(tmp_path / "xx.toml"))
