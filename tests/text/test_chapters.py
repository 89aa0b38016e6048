import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.text.chapters import OPENING, find_chapters

PROSE = "The wind had gone round to the north in the night, and the boats stayed in.\n" * 4


def chapters(*headings, lang="en", lead=""):
    text = lead + "".join(f"{heading}\n\n{PROSE}\n" for heading in headings)
    found = find_chapters(text, load_language(lang))
    assert found[0].start == 0 and [each.end for each in found] == [*(each.start for each in found[1:]), len(text)]
    assert find_chapters(text.replace("\n", "\r\n"), load_language(lang))[-1].title == found[-1].title
    return [(each.number, each.title) for each in found]


@pytest.mark.parametrize(
    "headings",
    [
        ["Chapter One: The Storm", "Chapter Twenty-Two: What the tide brought in"],
        ["I. THE STORM", "II. THE CALM."],
        ["CHAPTER I.", "CHAPTER THE SECOND"],
        ["1", "2"],
        ["THE STORM", "THE CALM"],
    ],
)
def test_headings_are_the_books(headings):
    assert chapters(*headings) == list(enumerate(headings, 1))


def test_other_forms():
    assert chapters("# Rain", "## Sun") == [(1, "Rain"), (2, "Sun")]
    assert chapters("Erstes Kapitel", "Zweites Kapitel", lang="de") == [(1, "Erstes Kapitel"), (2, "Zweites Kapitel")]
    assert chapters("CHAPTER 1\n\nLoomings", "CHAPTER 2")[0] == (1, "CHAPTER 1. Loomings")


def test_a_preface_and_the_contents_shift_no_number():
    contents = "".join(f"Chapter {number}\n" for number in range(1, 6)) + f"\n{PROSE}\n"
    assert chapters("PREFACE", *(f"Chapter {number}" for number in (1, 5)), "Epilogue", lead=contents) == [
        (None, OPENING),
        (None, "PREFACE"),
        (1, "Chapter 1"),
        (2, "Chapter 5"),
        (None, "Epilogue"),
    ]


def test_a_text_without_headings_has_parts_without_numbers():
    found = chapters(*["Part of the roof came down.", "I ran.", "Book in hand, she left"] * 7)
    assert found == [(None, "0% to 50%"), (None, "50% to 100%")]
