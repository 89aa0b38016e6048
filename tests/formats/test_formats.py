import gzip
import random
from contextlib import suppress

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats import WRITERS, read_corpus, read_documents, write_documents

from ..helpers import CORPUS_FORMATS, PHRASE, TRAIN, chains_of, parse, random_document
from ..needs import SHARED, needs_shared

ODD = """# newdoc id = odd
# global.Entity = eid-etype-head-other
# sent_id = 1
# note = kept
0.1\t_\t_\tPRON\t_\t_\t_\t_\t0.2:dep\tEntity=(e1--1)
0.2\t_\t_\tPRON\t_\t_\t_\t_\t0.1:dep\t_
1-2\tdel\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1\tde\t_\tADP\t_\t_\t3\tcase\t_\tEntity=(e2[1/2]-place-2)|Gloss=of
2\tel\t_\tDET\t_\t_\t3\tdet\t_\t_
3\tmar\t_\tNOUN\t_\t_\t0\troot\t_\tBridge=e1<e2|Entity=(e2[2/2]-place-2(e1--1-kind:x)
4\tazul\t_\tADJ\t_\t_\t3\tamod\t_\tEntity=e2[2/2])
4.1\t_\t_\tPRON\t_\t_\t_\t_\t_\t_

"""


def read(tmp_path, content, name="input.conllu", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_documents(tmp_path / name, **options))


def test_zeros_gaps_and_everything_else_come_back():
    document = parse(ODD)
    assert chains_of(document) == [[(0,), (4,)], [(2, 4, 5)]]
    assert document.entities[1].mentions[0].head == 4
    assert WRITERS["conllu"](document, 1) == ODD


def test_new_chains_drop_the_links_to_the_old_ones():
    written = WRITERS["conllu"](parse(ODD).with_entities([]), 1)
    assert "Bridge" not in written and "Entity=" not in written and "Gloss=of" in written


@pytest.mark.parametrize("format", CORPUS_FORMATS)
@pytest.mark.parametrize("seed", range(25))
def test_every_format_reads_what_it_wrote(tmp_path, format, seed):
    rng = random.Random(seed)
    documents = [random_document(rng, f"d{n}") for n in range(3)]
    write_documents(documents, tmp_path / "unnamed", format)
    again = read_corpus([tmp_path / "unnamed"])
    assert [(d.format, d.name, d.form, chains_of(d)) for d in again] == [
        (format, d.name, d.form, chains_of(d)) for d in documents
    ]
    if format != "semeval":
        assert again[0].sentences[0].comment("speaker") == documents[0].sentences[0].comment("speaker")
    if format in ("conllu", "semeval"):
        assert again[0].parent == documents[0].parent


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n \n\t\n\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", " \n"),
}


@pytest.mark.parametrize("format", CORPUS_FORMATS)
@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(tmp_path, format, way):
    clean = "".join(WRITERS[format](d, n) for n, d in enumerate(read_corpus([TRAIN])[:2], 1))
    ours, theirs = (read(tmp_path, text, "file") for text in (clean, SAVED_AS[way](clean)))
    for other in ("semeval", "jsonl"):
        assert [WRITERS[other](d, 1) for d in ours] == [WRITERS[other](d, 1) for d in theirs]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PHRASE.format("Entity=(e1--1", "_"), r":1: .*not closed"),
        (PHRASE.format("_", "Entity=e1)"), r":2: .*never opened"),
        (
            PHRASE.format("Entity=(e1--1", "_") + "\n" + PHRASE.format("Entity=e1)", "_"),
            r":1: .*not closed in its sentence",
        ),
        (PHRASE.format("Entity=(e1--3)", "_"), r":1: .*from 1 to 1"),
        (PHRASE.format("Entity=(e1[1/2]--1)", "_"), r":1: .*lacks its next part"),
        (PHRASE.format("_", "_")[:-12], r":2: .*10 columns"),
        (PHRASE.format("_", "_").replace("\t2\t", "\t9\t"), r":1: HEAD is '9'"),
        (PHRASE.format("_", "_") * 2, r":3: expected word 3"),
        (PHRASE.format("Entity=" + "(e1--1" * 501, "_"), "more than 500 mentions"),
        ("".join(f"{n}\tw\t_\t_\t_\t_\t0\t_\t_\t_\n" for n in range(1, 20_002)), "limit is 20,000"),
        (PHRASE.format("_", "é").encode("latin-1"), r":2: this is not UTF-8"),
        ('{"sentences": [["a"]], "clusters": [[[0, 1]]]}', r":1: the mention \[0, 1\]"),
        ("#begin document (x); part 0\nx 0 0 a (1)\n", "no '#end document'"),
    ],
    ids=range(13),
)
def test_bad_input_names_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(UbiuError, match=message):
        read(tmp_path, text)


def test_heads_come_from_the_tree_and_ids_become_unique(tmp_path):
    body = PHRASE.format("Bridge=2<1|Entity=(1-person-new", "Entity=(2-event-giv)1)")
    documents = read(tmp_path, f"# newdoc id = a\n# global.Entity = GRP-etype-infstat\n{body}\n# newdoc id = b\n{body}")
    assert [d.entities[0].mentions[0].head for d in documents] == [1, 1]
    write_documents(documents, tmp_path / "out.conllu", "conllu")
    assert "Bridge=d2.2<d2.1|Entity=(d2.1-person-2-infstat:new" in (tmp_path / "out.conllu").read_text()


def test_a_span_listed_twice_counts_once_and_may_stand_in_two_entities():
    assert chains_of(parse(PHRASE.format("Entity=(e1--1)(e1--1)(e2--1)", "_"))) == [[(0,)], [(0,)]]


SEMEVAL = """#begin document x
1\tDie\tder\tdie\tART\tPDS\t_\t_\t2\t0\tDET\tROOT\t(org\t_\t_\t_\t_\t-(1
2\tRegierung\t_\t_\tNN\tNE\tnum=sg\t_\t0\t1\tROOT\tAPP\torg)\tPER\tregieren\t_\targ0\t(2)1)
\t\t
#end document x
"""


def test_semeval_gold_and_predicted_columns(tmp_path):
    gold, predicted = (read(tmp_path, SEMEVAL, "x.txt", columns=columns)[0] for columns in ("gold", "predicted"))
    assert (gold.xpos, gold.parent, gold.misc) == (["ART", "NN"], [1, -1], ["NER=B-org", "NER=I-org|Role=arg0"])
    assert (predicted.xpos, predicted.parent, predicted.misc) == (["PDS", "NE"], [-1, 0], ["_", "NER=B-PER"])
    assert chains_of(gold) == [[(0, 1)], [(1,)]]
    assert "\tregieren\t_\targ0\t" in WRITERS["semeval"](gold, 1)


def test_a_mention_across_sentences_is_cut_for_conllu(tmp_path, caplog):
    (document,) = read(tmp_path, '{"sentences": [["a", "b"], ["c"]], "clusters": [[[1, 2]]]}', "x.jsonl")
    assert chains_of(parse(WRITERS["conllu"](document, 1))) == [[(2,)]]
    assert "cross sentences" in caplog.text


def test_junk_after_a_bracket_and_whole_numbers_with_a_point(tmp_path):
    table = "#begin document x\n0\ta\t(1 junk\n1\tb\t1)\n#end document\n"
    record = '{"sentences": [["a", "b"]], "clusters": [[[0.0, 1.0]]]}'
    assert [chains_of(read(tmp_path, text, "x")[0]) for text in (table, record)] == [[[(0, 1)]]] * 2


def test_gzip_and_empty_files(tmp_path):
    assert len(read(tmp_path, gzip.compress(TRAIN.read_bytes()), "x.conllu.gz")) == 12
    assert read(tmp_path, "\n") == []
    with pytest.raises(UbiuError, match="cannot be read"):
        read(tmp_path, gzip.compress(TRAIN.read_bytes())[:500], "x.conllu.gz")


@pytest.mark.parametrize("format", CORPUS_FORMATS)
def test_damaged_files_give_a_result_or_a_clear_error(tmp_path, format):
    rng, survivors = random.Random(0), 0
    clean = ODD if format == "conllu" else WRITERS[format](random_document(rng), 1)
    for _ in range(600):
        text = clean
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text) + 1)
            text = (
                text[:place]
                + rng.choice(["", *'\t\n()[]-_.#|0 9"{²', "\n\n"])
                + text[place + rng.choice([0, 1, 1, 5, 999]) :]
            )
        with suppress(UbiuError):
            for document in read(tmp_path, text, f"x.{format}"):
                survivors += all(write(document, 1) for write in WRITERS.values())
    assert survivors > 20


@needs_shared
def test_other_peoples_files_keep_their_chains_in_every_format(tmp_path):
    for path in sorted((SHARED / "formats").glob("*/*")):
        documents = read_corpus([path])
        assert documents[0].entities
        for format in CORPUS_FORMATS:
            write_documents(documents, tmp_path / "out", format)
            sizes = [
                sorted(len(e.mentions) for e in d[0].entities) for d in (documents, read_corpus([tmp_path / "out"]))
            ]
            assert sizes[0] == sizes[1], (path, format)
