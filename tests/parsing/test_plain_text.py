"""Markup, paragraphs and speakers, none of which needs spaCy."""

import random
import time
import timeit

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.markup import mask
from ubiu_proj.parsing.paragraphs import pieces
from ubiu_proj.parsing.prose import Prose

ENGLISH = load_language("en")
GUTENBERG_START = "*** START OF THE PROJECT GUTENBERG EBOOK A ***"
SMALL_PRINT_END = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*"
GUTENBERG_END = "*** END OF THE PROJECT GUTENBERG EBOOK A ***"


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
        ("---\ntitle: Lamp\ntags:\n" + "  - it\n" * 25 + "\ndraft: false\n---\n\nShe left.", "¶She left."),
        ("\ufeff---\r\n# a comment\r\nslug: it\r\n---\r\n\r\nShe left.", "¶She left."),
        ('+++\nslug = "it"\n+++\nShe left.', "¶She left."),
        ("---\nShe came.\n\n---\nShe left.", "¶She came. ¶She left."),
        ("Put it in `<head>` now.\n\nShe left.", "¶Put it in XYZ now. ¶She left."),
        ("Use a <script> or <pre> tag.\n\nShe <a title='it'>left</a>.", "¶Use a or tag. ¶She left."),
        ("<html>\n<head><title>it</title></head>\n\n    <p>A `b` <code>it\nis</code>.</p>", "¶A `b` XYZ."),
        (f"Title: A\n{GUTENBERG_START}\nHi.\n{GUTENBERG_END}\nTerms", "¶Hi."),
        (f"Terms\n{SMALL_PRINT_END}\n\nHi.\n\nEnd of The Project Gutenberg Etext of A\n", "¶Hi."),
        (f"{GUTENBERG_START}\nHi.\nEnd of Project Gutenberg's A\n{GUTENBERG_END}\nTerms\n{SMALL_PRINT_END}", "¶Hi."),
        ("# Sums\nTake $x_1 + it$ for $5 or US$6.", "¶Sums ¶Take XYZ for $5 or US$6."),
        ("- A list:\n\n  ~~~\n  it = 1\n  ~~~\n\n[Ann] left.\n\n[ann]: /her", "¶A list: ¶Ann left."),
    ],
)
def test_markup_is_no_prose(text, expected):
    assert read(text) == expected


def test_no_book_is_hidden_among_several():
    masked = mask("".join(f"{GUTENBERG_START}\n{name} left.\n{GUTENBERG_END}\n" for name in ("Ann", "Tom")))
    assert "Ann left." in masked and "Tom left." in masked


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
        ("Sie kam am\n1. Mai an.", "¶Sie kam am 1. Mai an."),
        ("\tShe _left_ for $5.\n\tHe stayed.", "¶She left for $5. ¶He stayed."),
        ("An Anglo-\nSaxon cred-\r\nit card, a hab\xad\nit.", "¶An Anglo-Saxon credit card, a habit."),
        ("SHE MET DANIEL'S DOG. IT BARKED.\n\nTHE END OF IT", "¶She met Daniel's dog. It barked. ¶THE END OF IT"),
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


def test_a_play_names_its_speakers_in_capitals():
    turns = read("ACT I.\n\nANNA. Where?\n\nTOM. Here.\n\nANNA. Why?\n\nTOM. So.\n\nANNA. Oh.\n\nTOM. Yes.")
    assert turns.startswith("¶ACT I. ¶<ANNA>ANNA <ANNA>Where? ¶<TOM>TOM <TOM>Here.")
    assert "<" not in read("NOTE. It is hot.\n\nNOTE. It is cold.\n\nII. It rains.")


def test_an_acronym_in_a_script_without_case_is_no_text_in_capitals():
    assert read("그는 어제 BBC 기자를 만났다.") == "¶그는 어제 BBC 기자를 만났다."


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
                    assert text[place].lower() == character.lower() and place > last
                    last = place


NO_PROSE = [
    "```\nsecret = `it`\n\n<b>\n```",
    "~~~python\nsecret()\n~~~",
    "    secret = 1\n\n    print(secret)",
    "<!-- secret\n\nsecret -->",
    "<script>\nif (a < b) secret('</p>')\n\n</script>",
    "<div class='secret'><pre>\nsecret\n\nsecret</pre></div>",
    "[label]: /secret 'secret'",
]
NO_WORDS = ["`<head> secret`", "``a ` secret``", "![secret](secret.png)", "<https://x.org/secret>", "secret@x.org"]
MARKED = ["{}", "*{}*", "__{}__", "[{}](/secret 'secret')", "<span id=secret>{}</span>", "~~{}~~", "{}[^1]", "{} 😀é"]
BLOCKS = ["{}", "## {}", "> {}", "> 1. {}", "{}\n===", "| {} |\n|---|", "* {}\n\n  ```\n  secret\n  ```"]


def test_whatever_the_markup_all_prose_is_read_and_nothing_else():
    rng = random.Random(2)
    for _ in range(400):
        words = [f"word{number}" for number in range(rng.randrange(1, 8))]
        blocks = [rng.choice(["", "---\nslug: secret\n---\n"]) + "# Title"]
        for word in words:
            line = f"{rng.choice(MARKED).format(word)} {rng.choice(NO_WORDS)} end."
            blocks += [rng.choice(BLOCKS).format(line), "* * *", rng.choice(NO_PROSE)]
        prose = read("\n\n".join(blocks).replace("\n", rng.choice(["\n", "\r\n"])))
        assert "secret" not in prose
        assert [word for word in prose.replace("¶", "").split() if "word" in word] == words


def test_whatever_the_markup_time_is_linear():
    marks = [*"*_[]()`<>|-$~\\&#:.\n\t\u0301", "a ", "<a ", "<!--", "![", "    ", "<b>", "www.", "1. ", "  - a\n"]
    openings = ["", "<html>", "---\na: b\n", "# a\n\n    "]

    def seconds(text):
        return timeit.timeit(lambda: read(text), timer=time.process_time, number=1)  # it pauses garbage collection

    rng = random.Random(3)
    for _ in range(40):
        opening, unit = rng.choice(openings), "".join(rng.choices(marks, k=rng.randint(1, 4)))
        short = unit * (3_000 // len(unit))
        # Quadratic time would be a hundred times as long.
        assert seconds(opening + short * 10) < 30 * seconds(opening + short) + 0.3, (opening, unit)
