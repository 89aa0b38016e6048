import csv
import json
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.book.cast_file import read_cast
from ubiu_proj.book.network import network
from ubiu_proj.book.page import book_page
from ubiu_proj.book.reading import read_book
from ubiu_proj.book.records import Appearance, Book, Character, Quotation
from ubiu_proj.book.tables import write_folder
from ubiu_proj.language.module import load_language
from ubiu_proj.text.chapters import Chapter
from ubiu_proj.text.document import Entity, Mention
from ubiu_proj.text.naming import Written, best_name

from ..discourse.stories import needs_english, parsed
from ..helpers import sketch
from ..needs import SHARED, needs_encoder, needs_shared

CHAPTER = """Chapter {}

Margaret Holt climbed to the top of the lighthouse. The wind was cold, and the sea lay grey under the low clouds.

“Is the lamp lit, Maggie?” asked Mr. Holt.

“It is lit,” said Margaret, “and the oil will last.”

“Then come down.”

“Not yet,” said the Gull, who had sat on the rail since the “Great Storm” of the year before.

"""
STORY = CHAPTER.format(1) + CHAPTER.format(2)


@pytest.fixture(scope="module")
def story():
    return parsed(STORY)


@needs_english
def test_a_book_without_any_chains(story):
    book = read_book(story, load_language("en"))
    assert {(each.name, *each.aliases) for each in book.cast} == {
        ("Margaret Holt", "Maggie", "Margaret"),
        ("Mr. Holt",),
        ("the Gull",),
    }
    assert [each.speaker for each in book.quotations[:5]] == [
        "Mr. Holt",
        *["Margaret Holt"] * 2,
        "Mr. Holt",
        "the Gull",
    ]
    assert (
        book.quotations[0].addressee == "Margaret Holt"
        and [each.chapter for each in book.quotations] == [0] * 5 + [1] * 5
    )
    assert all(STORY[each.start : each.end] == each.text for each in [*book.quotations, *book.mentions])


@needs_english
def test_a_users_cast_merges_renames_and_removes(ubiu):
    text = (
        '\ufeff["The keeper"]\r\naliases = ["mr holt", "Margaret Holt", "Maggie", "Margaret"]\r\ngender = "unknown"\r\n'
    )
    Path("cast.toml").write_text(text + '["the Gull"]\r\ncharacter = false')
    Path("a.txt").write_text(STORY)
    found = json.loads(ubiu("cast", "a.txt", "-m", "fast", "--lang", "en", "--json", "--cast", "cast.toml").out)
    assert [(each["name"], each["gender"]) for each in found["characters"]] == [("The keeper", "unknown")]
    assert {said["speaker"] for said in found["quotations"]} == {"The keeper", None}


@needs_english
def test_the_cast_and_the_chains_agree():
    result = ubiu_proj.load("fast", lang="en").resolve(STORY)
    chain_of = {(span.start, span.end): n for n, chain in enumerate(result.chains) for span in chain.mentions}
    pairs = {(mention.character, chain_of[mention.start, mention.end]) for mention in result.book.mentions}
    assert len(pairs) == len(result.cast) == len({chain for _, chain in pairs}) == 3


ANNA_AND_TOM = ["Anna Reed", "Tom Baker", "Tom Baker", "Anna Reed", "Tom Baker"]


@needs_shared
@needs_encoder
@pytest.mark.parametrize(
    ("case", "speakers", "silent"),
    [
        ("arrival4", ["Mr. Thorne"], ["Mr. Lacey", "Clara"]),
        ("title1", ["Imogen Varley"], []),
        ("nick2", ["Pockets"], []),
        ("servant2", ["the maid"], ["Mrs. Lisle"]),
        ("debeat3", ["Talvi", "Talvi"], ["Jorik"]),
        ("declose2", ["Konrad", "Birgit"], []),
        ("works1", [], ["Nora Quill"]),
        ("gutenberg", ANNA_AND_TOM, []),
        ("tex", ANNA_AND_TOM, []),
        ("german", ANNA_AND_TOM, []),
        ("upper", list(map(str.upper, ANNA_AND_TOM)), []),
        ("play", ["ANNA", "Tom", "ANNA", "Tom"], []),
        ("play2", ["ANNA", "Tom", "ANNA", "Tom"], []),
    ],
)
def test_kinds_of_text(ubiu, case, speakers, silent):
    lang = "de" if case.startswith("de") else "en"
    found = json.loads(ubiu("cast", SHARED / "cases/files/cast" / f"{case}.txt", "--lang", lang, "--json").out)
    assert [said["speaker"] for said in found["quotations"]] == speakers
    assert {each["name"] for each in found["characters"]} == {*speakers, *silent}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[Ann]\n[Mr Lee]", "2: this is not valid TOML"),
        ('[Ann]\n\n[Bob]\ngender = "x"', "3: in 'Bob'"),
        ('[Ann]\naliases = ["Lee"]\n[Bob]\naliases = ["Lee"]', "4: 'Lee' is given to both"),
    ],
)
def test_a_bad_cast_file(tmp_path, text, problem):
    (tmp_path / "cast.toml").write_text(text)
    with pytest.raises(UbiuError, match=f"cast.toml:{problem}"):
        read_cast(tmp_path / "cast.toml")


def test_text_stays_text(tmp_path):
    name = '=1+1 <script>{x}&"'
    book = Book(name, [Character(name, ["@a"], "male", 1, 1), Character("Bo", [], "unknown", 1, 0)])
    book.chapters, book.quotations = [Chapter(name, 0, 9)], [Quotation(0, 3, "-- Yes", name, "Bo", 0.5, 0)]
    book.mentions = [Appearance(4, 6, "Bo", 4, "Bo", "name", False, 0)]
    write_folder(book, tmp_path)
    with open(tmp_path / "quotations.csv", encoding="utf-8-sig") as table:
        (row,) = csv.DictReader(table)
    assert (row["speaker"], row["text"]) == ("'" + name, "'-- Yes")
    assert "<script>" not in (tmp_path / "index.html").read_text("utf-8")
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert (graph[name]["Bo"]["speaks_to"], graph["Bo"][name]["speaks_to"], graph["Bo"][name]["appears_with"]) == (
        1,
        0,
        1,
    )


def test_a_control_character_leaves_the_network_valid(tmp_path):
    write_folder(Book("a", [Character("A\x01nn", [], "female", 1, 0)]), tmp_path)
    assert list(nx.read_graphml(tmp_path / "network.graphml")) == ["A\\x01nn"]


@pytest.mark.parametrize("name", ["index.html", "text.html", "characters.csv", "network.graphml"])
def test_only_its_own_files_are_replaced(tmp_path, name):
    write_folder(Book("a"), tmp_path)
    write_folder(Book("b"), tmp_path)
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UbiuError, match=f"{name}: UBIU did not write this file"):
        write_folder(Book("c"), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_page_without_characters():
    assert "0 characters" in book_page(Book("empty"), network(Book("empty")))


@needs_english
def test_the_command(ubiu):
    Path("a.txt").write_text(STORY)
    found = json.loads(ubiu("cast", "a.txt", "-m", "fast", "--lang", "en", "--json").out)
    assert list(found) == ["characters", "quotations"]
    assert list(found["characters"][0]) == ["name", "aliases", "gender", "mentions", "quotations"]
    assert list(found["quotations"][0]) == ["start", "end", "speaker", "confidence"]
    run = ubiu("cast", "a.txt", "missing.txt", "a.txt", "-m", "fast", "--lang", "en", "-o", "out", status=1)
    assert "missing.txt" in run.err and run.out.count("Margaret Holt") == 2
    assert sorted(path.name for path in Path("out").iterdir()) == ["a", "a (2)"]
    assert "no folder" in ubiu("cast", "a.txt", "-m", "fast", "--lang", "en", "-o", "a.txt", status=2).err


def read(text, words=""):
    """With these words as one chain."""
    document = parsed(text)
    mentions = [Mention((node,), node) for node, form in enumerate(document.form) if form in words.split()]
    return read_book(document.with_entities([Entity(mentions)] if mentions else []), load_language("en"))


@needs_english
@pytest.mark.parametrize(
    ("text", "chain", "speakers"),
    [
        ("Nadia came in.\n\n“Where is Olga?” asked Tom.\n\n“Out,” she said.", "Olga she", ["Tom", "Nadia"]),
        ("“Good evening,” said Tom.\n\n“Go away,” said a sailor.", "Tom sailor", ["Tom", "a sailor"]),
        ("“Good evening,” said the old man Morgan.", "", ["Morgan"]),
        (
            "Mr. Holt slept. Anna Holt lit her lamp.\n\nHer father woke.\n\n“Put it out,” said her father.",
            "Anna her Her",
            ["Mr. Holt"],
        ),
        (
            "' Come in , ' said Tom . ' Sit down . ' ' No , ' said Alice . ' I am late . '",
            "",
            ["Tom", "Tom", "Alice", "Alice"],
        ),
    ],
)
def test_speakers_despite_the_chains(text, chain, speakers):
    assert [each.speaker for each in read(text, chain).quotations] == speakers


@needs_english
def test_a_narrator_who_talks_to_the_reader_is_one_character():
    text = "I, Tobias, keep a shop, as you know. You would like it, and you would like me.\n\n"
    text += "“I am tired,” said I.\n\n“Then sleep,” said Anna.\n\nYou see how you would fare with her.\n\n" * 3
    book = read(text)
    assert {each.name: each.quotations for each in book.cast} == {"Tobias": 3, "Anna": 3}


@needs_english
def test_a_pronoun_gives_a_name_its_gender():
    (character,) = read("“Wait,” said Quillon. He ran for it.", "Quillon He it").cast
    assert character.gender == "male"


def test_a_title_in_lower_case_is_part_of_a_name_only_where_it_is_usual():
    bare, titled = Written("", "", "Tom"), Written("", "brother", "Tom")
    assert best_name(Counter({titled: 1, bare: 1})) == "Tom"
    assert best_name(Counter({titled: 3, bare: 1})) == "brother Tom"


def test_a_declined_name_is_one_character_in_its_base_form():
    speaks = (
        "“/PUNCT/2/punct Tak/PART/4/ccomp ”/PUNCT/2/punct rzekł/VERB/0/root Wojciech/PROPN/4/nsubj/Case=Nom/NER=PER"
    )
    is_given = "Dano/VERB/0/root Wojciechowi/PROPN/1/iobj/Case=Dat/NER=PER ./PUNCT/1/punct"
    (character,) = read_book(sketch(*[is_given, speaks] * 3, is_given), load_language("ud")).cast
    assert (character.name, character.aliases, character.mentions) == ("Wojciech", ["Wojciechowi"], 7)
