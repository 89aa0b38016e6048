"""Which edits a chunk gets, and where chunks end."""

import pytest

from ubiu_proj.base.errors import UsageError
from ubiu_proj.rewriting.referents import Referent
from ubiu_proj.rewriting.settings import RewriteSettings, parse_chunking

from .marked import found, needs_parsers, rewritten

FIRM = (
    "{1 Acme Tools} hired {2 Tom Reed}. {1 The firm} paid {2 Reed}. {1 The firm} grew.\n\n{2 Reed} left. {2 He} slept."
)


@needs_parsers
@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({}, "Acme Tools paid Reed. The firm grew.\n\nTom Reed left. Reed slept."),
        ({"pronouns_only": True}, "The firm paid Reed. The firm grew.\n\nReed left. Reed slept."),
        ({"chunk": 70}, "The firm paid Reed. The firm grew.\n\nTom Reed left. He slept."),
        ({"chunk": 1}, "Acme Tools paid Tom Reed. Acme Tools grew.\n\nTom Reed left. Tom Reed slept."),
    ],
)
def test_a_name_is_given_once_a_chunk(settings, ending):
    assert rewritten(FIRM, **settings).text.endswith(ending)


@needs_parsers
def test_a_chunk_lists_its_entities():
    first, second = rewritten(FIRM).chunks
    assert first.entities[0] == Referent("Acme Tools", "group", ("the firm",), ((0, 10), (27, 35), (47, 55)))
    assert second.entities == (Referent("Tom Reed", "person", ("Reed",), ((63, 67), (74, 76))),)


STORY = "{1 Maria} fed {1 her} cat. {1 She} sat, and {1 she} read. {1 She} slept. {1 She} woke."


@needs_parsers
def test_only_distant():
    assert (
        rewritten(STORY, only_distant=True).text
        == "Maria fed her cat. Maria sat, and she read. Maria slept. Maria woke."
    )


@needs_parsers
@pytest.mark.parametrize(
    ("chunk", "chunks"),
    [
        (45, ["Maria fed her cat. She sat, and she read. ", "Maria slept. She woke."]),
        (1, ["Maria fed her cat. ", "Maria sat, and she read. ", "Maria slept. ", "Maria woke."]),
        ([(19, 52), (42, 999)], ["Maria sat, and she read. Maria slept.", "Maria slept. She woke."]),
    ],
)
def test_each_chunk_names_the_entity(chunk, chunks):
    assert [each.text for each in rewritten(STORY, chunk=chunk).chunks] == chunks


@needs_parsers
def test_no_chunk_passes_its_size_and_together_they_are_the_text():
    findings = found(FIRM)
    for size in range(2, 90):
        whole = findings.rewrite(RewriteSettings(chunk=size))
        assert all(len(chunk.text) <= size and chunk.end - chunk.start <= size for chunk in whole.chunks)
        assert "".join(chunk.text for chunk in whole.chunks) == whole.text


@needs_parsers
@pytest.mark.parametrize("chunk", [None, 1, 36, 44])
def test_a_speakers_label_stays_with_its_turn(chunk):
    turns = ["[10:01] Ann: I sold the car.\n", "[10:02] Tom: You did well.\n", "[10:03] Ann: I know that."]
    assert [each.text for each in rewritten("".join(turns), chunk=chunk).chunks] == turns


def test_chunks_from_the_command_line():
    assert parse_chunking(["500"]) == 500 and parse_chunking(["0-5, 5:9", "9-12"]) == [(0, 5), (5, 9), (9, 12)]
    for bad in ("0", "9-5", "x", "5,6"):
        with pytest.raises(UsageError):
            RewriteSettings(chunk=parse_chunking([bad]))
