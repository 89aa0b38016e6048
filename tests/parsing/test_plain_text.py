"""Markup, paragraphs and speakers, none of which needs spaCy."""

import random

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.markup import mask
from ubiu_proj.parsing.paragraphs import pieces
from ubiu_proj.parsing.prose import Prose

ENGLISH = load_language("en")


def read(text):
    """Each piece as the parser gets it, after ¶ if it begins a paragraph, and after its <speaker>."""
    masked = mask(text)
    return " ".join(
        "¶" * piece.begins_paragraph + (piece.speaker and f"<{piece.speaker}>") + Prose(masked, piece, ENGLISH).text
        for piece in pieces(masked, ENGLISH)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A *big* cache #\n**Maria**'s _own_ ~~idea~~.", "¶A big cache ¶Maria's own idea."),
        ("See [her notes](https://x.org/its/(her)) ![it](a.png) now.[7]", "¶See her notes now."),
        ("Ask <it@x.org> or www.x.org/it today, or it@x.org now.", "¶Ask or today, or now."),
        ("\x1b[1;32mMarla\x1b[0m's lamp\x07broke.", "¶Marla's lamp broke."),
        ("Run `it = 1` first.\n\n```python\nit = 2\n```\nDone.", "¶Run XYZ first. ¶Done."),
        ("It is lazy.\n\n    for it in queue:\n        print(it)\n", "¶It is lazy."),
        ("# Use\n\n    pip install it\n\n> She said\n> so.", "¶Use ¶She said so."),
        ("Buy:\n- a lamp\n- [x] a desk\n  of oak\n\n1. Go\n2. Pay", "¶Buy: ¶a lamp ¶a desk of oak ¶Go ¶Pay"),
        ("| a | b |\n|---|:-:|\n| it | he |\n\nTitle\n=====\nText", "¶a ¶b ¶it ¶he ¶Title ¶Text"),
        ('---\ntitle: it\n---\n<p class="a">Jos&eacute; &amp; <b>Ann</b></p><!-- it --><p>Hi</p>', "¶José & Ann ¶Hi"),
    ],
)
def test_markup_is_no_prose(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He paused.\n\n    The moon is up,\n    And she is gone.", "¶He paused. ¶The moon is up, And she is gone."),
        ("One.\n\n~~~\n\nTwo.\n\n~~~\n\n  *  *  *\n\nThree.", "¶One. ¶Two. ¶Three."),
        ("`Oh,' she said, `why?' 2 * 3 < 7 > 1, snake_case", "¶`Oh,' she said, `why?' 2 * 3 < 7 > 1, snake_case"),
        ("- Who is it?\n- Only me.", "¶- Who is it? ¶- Only me."),
        (
            "A Trip\nWe left early and drove north.\nIt rained.\n\nEnd.",
            "¶A Trip ¶We left early and drove north. ¶It rained. ¶End.",
        ),
        (
            "We left early and\ndrove north to Leeds.\nIt rained on Mr.\nLee.\n\nEnd.",
            "¶We left early and drove north to Leeds. It rained on Mr. Lee. ¶End.",
        ),
        (
            "Note: it is hot.\nIngredients: eggs.\nResults: I won.",
            "¶Note: it is hot. ¶Ingredients: eggs. ¶Results: I won.",
        ),
        ("Author: Jane Austen\nEditor: Bob Smith", "¶Author: Jane Austen ¶Editor: Bob Smith"),
    ],
)
def test_prose_and_its_paragraphs_are_kept(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Osric: I won.\nJo Vane: You did.",
        "[00:01:02] Osric: I won.\r\n[00:01:09] Jo Vane: You did.\r\n",
        "1/3/2024, 10:32 PM - Osric: I won.\n1/3/2024, 10:33 PM - Jo Vane: You did.",
        "**Osric (00:12):** I won.\n\n**Jo Vane** (laughing): You did.",
        "Osric:\nI won.\n\nJo Vane:\nYou did.",
        "1\n00:00:01,000 --> 00:00:04,000\nOsric: I won.\n\n2\n00:00:05,000 --> 00:00:06,000\nJo Vane: You did.",
    ],
)
def test_speakers(text):
    assert read(text) == "¶<Osric>Osric <Osric>I won. ¶<Jo Vane>Jo Vane <Jo Vane>You did."


def test_a_turn_runs_on_to_the_next_but_not_past_the_last():
    turns = read("Marla: I won.\n\nTwice.\n\nHugo: Good.\n\nThey left.")
    assert turns == "¶<Marla>Marla <Marla>I won. ¶<Marla>Twice. ¶<Hugo>Hugo <Hugo>Good. ¶They left."


def test_every_character_that_the_parser_reads_knows_its_place():
    parts = [
        *"ab  \n\n\t*_#>|[]()<:.-—=\0\ufeff\xa0\x85",
        "\r\n",
        "**",
        "Tom: ",
        "B. He ",
        "--",
        "<b>",
        "x" * 120,
        "1. ",
    ]
    rng = random.Random(1)
    for _ in range(1500):
        text = "".join(rng.choices(parts, k=rng.randrange(25)))
        masked, last = mask(text), -1
        assert len(masked) == len(text)
        for piece in pieces(masked, ENGLISH):
            prose = Prose(masked, piece, ENGLISH)
            assert prose.text and prose.text == " ".join(prose.text.split())
            for character, place in zip(prose.text, prose.places, strict=False):
                if character != " ":
                    assert text[place] == character and place > last
                    last = place
