"""Converting keeps what the format can hold and names what it cannot."""

import itertools
import json
import random
import re
from collections import Counter
from dataclasses import replace

import pytest

from ubiu_proj.cli import run
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats import WRITERS, jsonl, read_corpus, write_documents
from ubiu_proj.language.module import load_language
from ubiu_proj.page.building import annotated_page
from ubiu_proj.text.document import Entity, Mention, sort_entities

from ..cli.test_commands import validate
from ..helpers import CORPUS_FORMATS, PHRASE, TRAIN, chains_of, parse, random_document, with_chains

ONTO = """#begin document (nw/a); part 000
nw/a 0 0 Ann NNP (TOP(S(NP*) - - - Speaker#1 (PERSON) (ARG0*) (0)
nw/a 0 1 left VBD (VP*) leave 01 1 Speaker#1 * (V*) -
nw/a 0 2 /. . *)) - - - Speaker#1 * * -

#end document
#begin document (nw/a); part 001
nw/a 1 0 Bob NNP (TOP*) - - - - * (0)

#end document
"""


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "input").write_text(content if isinstance(content, str) else json.dumps(content))
        return read_corpus([tmp_path / "input"], **options)

    return read


@pytest.fixture
def through(tmp_path):
    def through(documents, *formats):
        for format in formats:
            write_documents(documents, tmp_path / "output", format)
            documents = read_corpus([tmp_path / "output"])
        return documents

    return through


def awkward_document(rng):
    """Zeros, gaps, and mentions that cross each other, cross sentences and share their words."""
    document = random_document(rng)
    for sentence in document.sentences:
        word = zero = 0
        for node in range(sentence.start, sentence.end):
            is_zero = node > sentence.start and rng.random() < 0.15
            word, zero = (word, zero + 1) if is_zero else (word + 1, 0)
            document.id[node] = f"{word}.{zero}" if is_zero else str(word)
            document.parent[node] = sentence.start if node > sentence.start else -1
    entities = [Entity([]) for _ in range(3)]
    for _ in range(rng.randint(1, 12)):
        first = rng.randrange(len(document))
        words = [
            first,
            *(n for n in range(first + 1, min(len(document), first + rng.randint(1, 6))) if rng.random() < 0.8),
        ]
        rng.choice(entities).mentions.append(Mention(tuple(words), rng.choice(words)))
    return document.with_entities(sort_entities(entities))


def overt_chains(document):
    """Each mention by the places of its overt words."""
    place = {node: n for n, node in enumerate(document.overt_nodes())}
    return [[tuple(place[w] for w in m.words if w in place) for m in e.mentions] for e in document.entities]


def reported(caplog, action):
    return sum(int(count) for count in re.findall(rf"{action} (\d+) ", caplog.text))


@pytest.mark.parametrize(("first", "second"), list(itertools.product(CORPUS_FORMATS, repeat=2)))
def test_a_conversion_keeps_every_mention_or_says_what_it_dropped(through, caplog, first, second):
    for seed in (f"{first} {second} {n}" for n in range(20)):
        source = awkward_document(random.Random(seed))
        for format in (first, second):
            caplog.clear()
            (result,) = through([source], format)
            before, after = overt_chains(source), overt_chains(result)
            ours, theirs = (Counter(itertools.chain(*chains)) for chains in (before, after))
            changed = reported(caplog, "filled the gaps of") + reported(caplog, "cut to their head's sentence")
            assert ours.total() - theirs.total() == reported(caplog, "left out"), seed
            assert (theirs - ours).total() <= changed, seed
            if not changed:
                assert all(any(set(chain) <= set(old) for old in before) for chain in after), seed
            if ours == theirs:
                assert sorted(map(sorted, before)) == sorted(map(sorted, after)) or changed, seed
            if format != "conllu":  # no span comes out more often than it went in
                assert max(theirs.values(), default=0) <= max(Counter(m.words for m in source.mentions()).values())
            source = result
            if not source.entities:
                break


def test_keys_parts_and_marks_follow_e2e_coref_both_ways(read, through):
    table = read(ONTO)
    records = [jsonl.record_of(document) for document in table]
    assert [(r["doc_key"], r["sentences"]) for r in records] == [
        ("nw/a_0", [["Ann", "left", "."]]),
        ("nw/a_1", [["Bob"]]),
    ]
    lines = through(table, "jsonl")
    assert score(table, lines[::-1], "exact", True)["bcub"]["f1"] == 100
    assert WRITERS["conll2012"](lines[1], 2).startswith("#begin document (nw/a); part 001\nnw/a\t1\t0\tBob\t")
    assert [jsonl.record_of(document) for document in through(lines, "conll2012")] == records
    assert "\t/.\t" in WRITERS["conll2012"](table[0], 1)


@pytest.mark.parametrize(
    "text",
    [
        "#begin document (a); part 0\n" + "a\t0\t0\tAnn" + "\t_" * 8 + "\t(0)\na\t0\t1\tleft" + "\t_" * 8 + "\t\n\n"
        "a\t0\t0\tYes" + "\t_" * 8 + "\t\n\n#end document\n",
        "#begin document (a); part 0\na\t0\t0\tYes" + "\t_" * 8 + "\t\n\n#end document\n",
        "# top\n#begin document (d); part 000\n# licence: CC-BY\nd\t0\t0\tMaria\t(7)\n# inside\nd\t0\t1\tleft\t_\n\n"
        "# last\n#end document d\n# after\n",
        "#begin document x\n0\ta\t(person-3\n1\tb\tperson-3)\n\n#end document\n",
    ],
)
def test_a_table_comes_back_as_it_was(read, through, text):
    (document,) = read(text)
    assert WRITERS["conll2012"](document, 1) == text
    assert chains_of(through([document], "conllu")[0]) == chains_of(document)


def test_tabs_that_pad_every_line_are_no_column(read):
    padded = read(re.sub(r"(?m)^nw.*", lambda line: line[0].replace(" ", "\t") + "\t\t", ONTO))
    assert [WRITERS["conll2012"](d, 1) for d in padded] == [WRITERS["conll2012"](d, 1) for d in read(ONTO)]


def test_comments_and_labels_reach_conllu_and_the_rest_is_named(read, through, caplog):
    (document,) = through(read(ONTO.replace("(0)", "(7)").replace("000\n", "000\n# licence\n"))[:1], "conllu")
    assert "# licence" in document.sentences[0].comments
    assert caplog.messages[-1].endswith("them: constituency parses, semantic roles, frames and senses")
    assert "\t(7)\n" in WRITERS["conll2012"](document, 1)
    through([document], "jsonl")
    assert caplog.messages[-1].endswith("them: lemmas, tags, named entities, comments")


@pytest.mark.parametrize("format", ["conllu", "conll2012"])
def test_a_speaker_may_change_within_a_sentence(read, through, caplog, format):
    speakers = [["A", "B|b c", "B|b c"], ["-", "C"]]
    record = {"doc_key": "d_0", "sentences": [["a", "b", "c"], ["d", "e"]], "speakers": speakers, "genre": "nw"}
    assert jsonl.record_of(through(read(record), format)[0])["speakers"] == speakers
    assert 'the key "genre"' in caplog.text


@pytest.mark.parametrize("form", ["New York", "10\u202f000", "a%20b", "a%2520b", "50%"])
def test_white_space_in_a_word_adds_no_column(through, form):
    document = parse(PHRASE.format("Entity=(e1--1)", "_").replace("Ann\t_", f"{form}\t{form}"))
    assert {len(line.split()) for line in WRITERS["conll2012"](document, 1).split("\n")[1:3]} == {12}
    (again,) = through([document], "conll2012")
    assert again.form[0] == again.lemma[0] == form


def test_fastcorefs_tokens_are_divided_into_sentences(read):
    record = {
        "tokens": ["Yahoo", "!", "sank", ".", "”", "It", "rose"],
        "speakers": [*"aaaaabb"],
        "clusters": [[[0, 1], [5, 5]]],
    }
    (document,) = read(record)
    assert [(s.end, s.comment("speaker")) for s in document.sentences] == [(5, "a"), (7, "b")]
    assert chains_of(document) == [[(0, 1), (5,)]] and jsonl.record_of(document) == record


BOOK = {
    "text": "Rome, said  Ann; she left",
    "sentences": [["Rome", ",", "said", "Ann", ";", "she", "left"]],
    "clusters": [[[3, 3], [5, 5]], [[0, 0]]],
    "char_clusters": [[[12, 15], [17, 20]], [[0, 4]]],
    "predicted_clusters": [[[0, 0], [5, 5]]],
    "types": ["PER", "GPE"],
    "quotations": [{"span": [0, 1], "speaker": 0}, {"span": [0, 0], "speaker": 1}],
}


def test_a_response_is_its_predicted_clusters(read):
    assert chains_of(read(BOOK)[0]) == [[(0,)], [(3,), (5,)]]
    assert chains_of(read(BOOK, use="response")[0]) == [[(0,), (5,)]]


def test_types_and_the_order_of_clusters_survive(read, through):
    assert jsonl.record_of(read(BOOK)[0]) == BOOK
    assert jsonl.record_of(through(read(BOOK), "conllu")[0])["types"] == ["GPE", "PER"]


def test_new_chains_leave_no_stale_key(read, caplog):
    record = jsonl.record_of(with_chains(read(BOOK)[0], [2], [3, (5, 6)]))
    assert record["clusters"] == record["predicted_clusters"] == [[[2, 2]], [[3, 3], [5, 6]]]
    assert record["char_clusters"] == [[[6, 10]], [[12, 15], [17, 25]]]
    assert [quotation["speaker"] for quotation in record["quotations"]] == [1, None]
    assert "types" not in record and caplog.messages[-1].endswith(": types")
    assert "char_clusters" not in jsonl.record_of(with_chains(read({**BOOK, "text": "Other"})[0], [0]))


GROUP = (
    "# newdoc id = g\n# global.Entity = eid-etype-head-other\n# sent_id = 1\n# text = Ann Bob they\n"
    "1\tAnn\tAnn\tPROPN\t_\t_\t0\troot\t_\tEntity=(e1-person-1)\n"
    "2\tBob\tBob\tPROPN\t_\t_\t1\tconj\t_\tBridge=e1<e2|Entity=(e2-person-1)\n"
    "3\tthey\tthey\tPRON\t_\t_\t1\tconj\t_\tEntity=(e3-person-1)|SplitAnte=e1<e3,e2<e3\n\n"
)


def test_groups_keep_their_parts_when_entities_change():
    document = parse(GROUP)
    assert [part.id for part in document.entities[2].parts] == ["e1", "e2"]
    assert WRITERS["conllu"](document, 1) == GROUP
    renamed = document.with_each_entity(lambda entity: replace(entity, id="")).entities
    assert "SplitAnte=d1.e1<d1.e3,d1.e2<d1.e3" in WRITERS["conllu"](document.with_entities(renamed), 1)
    document.entities[2].parts = []
    assert WRITERS["conllu"](document, 1) == GROUP.replace("|SplitAnte=e1<e3,e2<e3", "")


def test_written_groups_pass_the_official_validator(tmp_path):
    second = parse(GROUP.replace("id = g", "id = h").replace("id = 1", "id = 2"))
    write_documents([parse(GROUP), second.with_entities(second.entities)], tmp_path / "out.conllu", "conllu")
    assert "SplitAnte=d2.e1<d2.e3,d2.e2<d2.e3" in (tmp_path / "out.conllu").read_text()
    validate(tmp_path / "out.conllu")


@pytest.mark.parametrize("bad", ["missing", "empty", "folder", "cut.conllu"])
def test_bad_input_leaves_the_old_output(tmp_path, bad):
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "cut.conllu").write_text(TRAIN.read_text() + "1\tcut")
    (tmp_path / "out.jsonl").write_text("good")
    assert run(["convert", str(tmp_path / bad), "-o", str(tmp_path / "out.jsonl")]) == 1
    assert (tmp_path / "out.jsonl").read_text() == "good"


@pytest.mark.parametrize("format", CORPUS_FORMATS)
def test_a_page_shows_the_files_own_chains(tmp_path, format):
    write_documents(read_corpus([TRAIN])[:2], tmp_path / "input", format)
    assert run(["convert", str(tmp_path / "input"), "-o", str(tmp_path / "out.htm"), "--lang", "en"]) == 0
    assert (tmp_path / "out.htm").read_text() == annotated_page(read_corpus([tmp_path / "input"]), load_language("en"))


def test_a_plain_texts_own_keys_keep_their_values(read):
    given = {"id": 1, "text": "Ann left", "speakers": ["Ann", "Bob"], "clusters": [7]}
    document = with_chains(read({"sentences": [["Ann", "left"]]})[0], [0])
    document = replace(document, format="text", original=given, text="Ann left", offsets=[(0, 3), (4, 8)])
    record = json.loads(jsonl.write(document, 1))
    assert record.items() >= given.items() and record["ubiu_clusters"] == [[[0, 0]]]
    again = json.loads(jsonl.write(with_chains(read(record)[0], [1]), 1))
    assert again.items() >= given.items() and again["ubiu_clusters"] == [[[1, 1]]]
