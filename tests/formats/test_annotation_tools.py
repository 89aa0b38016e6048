import random
from contextlib import suppress
from pathlib import Path

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats import ONE_DOCUMENT, WRITERS, read_corpus

from ..helpers import PHRASE, TRAIN, chains_of, random_document, with_chains, worded_chains
from ..needs import SHARED, needs_shared
from .test_formats import SAVED_AS, read

WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Mood|
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceType|referenceRelation
#T_RL=webanno.custom.Cause|label|BT_webanno.custom.Mood


#Sentence.id=s1
#Text=😊 Ann's cat
#Text=saw her.
1-1\t0-2\t😊\t*\t_\t_\t_\t_\t
1-2\t3-8\tAnn's\t_\tnam[2]\t*->2-1\t_\t_\t
1-2.1\t3-6\tAnn\t_\tn\\|m[1]\tcoref->1-1\t_\t_\t
1-3\t9-12\tcat\t_\tnam[2]\t*->2-1\t_\t_\t
1-4\t13-16\tsaw\t*\t_\t_\twhy\t1-1\t
1-5\t17-20\ther\t_\tpro[1]\t*->1-2\t_\t_\t
1-6\t20-21\t.\t_\t_\t_\t_\t_\t
"""
SACR = """#textid:eau
#title:L'eau

{Odile:function="s subject",head="1" Mme. Odile} boit l'{M2:head=0 eau} de {M3 {Odile:head="" sa}
cruche}.\\n
« {Odile Elle} l'aime ! » M. Roy didn't pay 1,5 €.

#COLOR:Odile=hsl(25, 100%, 80%)
#TOKENIZATION-TYPE:1
"""


def lettered(document):
    """SACR marks no words, so mentions are compared by their places among the characters."""
    forms = ["".join(form.split()) for form in document.form]
    starts = [len("".join(forms[:node])) for node in range(len(forms) + 1)]
    return sorted(
        (e.type, [(starts[m.words[0]], starts[m.words[-1] + 1]) for m in e.mentions]) for e in document.entities
    )


@pytest.mark.parametrize("format", ONE_DOCUMENT)
@pytest.mark.parametrize("seed", range(40))
def test_each_reads_what_it_wrote(tmp_path, format, seed):
    rng = random.Random(seed)
    document = random_document(rng)
    for node in rng.choices(range(len(document)), k=6):
        document.form[node] = rng.choice(["\\n", "{", "}", "*", "->", "किताब", "猫", "l'", "."])
        document.misc[rng.randrange(len(document))] = "SpaceAfter=No"
    rng.choice(document.sentences).comments.append("# newpar")
    for entity in document.entities:
        entity.type = rng.choice(["", "person", "a|b[1]"])
    (again,) = read(tmp_path, WRITERS[format](document, 1), "unnamed")
    assert again.format == format and lettered(again) == lettered(document)
    if format == "webanno":
        assert (again.form, chains_of(again)) == (document.form, chains_of(document))
        assert [sentence.start for sentence in again.sentences] == [sentence.start for sentence in document.sentences]


@pytest.mark.parametrize("format", ONE_DOCUMENT)
def test_a_corpus_goes_to_a_folder_and_comes_back(ubiu, format):
    assert "-o FOLDER/" in ubiu("convert", TRAIN, "--to", format, "-o", "one", status=2).err
    ubiu("convert", TRAIN, "--to", format, "-o", "folder/")
    ubiu("convert", "folder", "-o", "back.conllu")
    before, after = ({d.name: d for d in read_corpus([path])} for path in (TRAIN, "back.conllu"))
    assert {name: lettered(d) for name, d in after.items()} == {name: lettered(d) for name, d in before.items()}
    if format == "sacr":
        heads = [[d.form[m.head] for _, d in sorted(side.items()) for m in d.mentions()] for side in (before, after)]
        assert heads[0] == heads[1]


def test_webanno_with_other_layers_and_parts_of_tokens(tmp_path, caplog):
    (document,) = read(tmp_path, WEBANNO, "cat.tsv")
    assert document.form == ["😊", "Ann's", "cat", "saw", "her", "."] and document.sentence_id(0) == "s1"
    assert chains_of(document) == [[(1,), (4,)], [(1, 2)]] and "widened to whole tokens 1" in caplog.text
    assert WRITERS["webanno"](document, 1) == WEBANNO
    rewritten = WRITERS["webanno"](with_chains(document, [2, 4]), 1)
    assert "1-4\t13-16\tsaw\t*\t_\t_\twhy\t1-1\t\n1-5\t17-20\ther\t_\t*->1-2\t*[1]\t_\t_\t\n" in rewritten
    assert chains_of(read(tmp_path, rewritten, "cat.tsv")[0]) == [[(2,), (4,)]]


@pytest.mark.parametrize("name", ["eau.sacr", "eau_20240101-120000.txt"])
def test_sacr_as_the_tool_saves_it(tmp_path, name):
    (document,) = read(tmp_path, SACR, name)
    sentences = [" ".join(document.form[sentence.start : sentence.end]) for sentence in document.sentences]
    assert sentences == ["Mme . Odile boit l' eau de sa cruche .", "« Elle l' aime ! »", "M . Roy didn 't pay 1,5 € ."]
    assert (document.name, worded_chains(document)) == ("eau", [["Mme . Odile", "sa", "Elle"]])
    assert document.entities[0].mentions[0].head == 2 and WRITERS["sacr"](document, 1) == SACR
    assert WRITERS["sacr"](with_chains(document, [5]), 1).startswith(
        "#textid:eau\n\n#title:L'eau\n\nMme. Odile boit l'{M1:head=\"0\" eau} de sa cruche."
    )
    assert len(read_corpus([tmp_path])) == 1


@pytest.mark.parametrize(("clean", "name"), [(WEBANNO.replace("\n#Text=saw", " saw"), "x.tsv"), (SACR, "x.sacr")])
@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(tmp_path, clean, name, way):
    ours, theirs = (read(tmp_path, text, name)[0] for text in (clean, SAVED_AS[way](clean)))
    assert WRITERS["conllu"](ours, 1) == WRITERS["conllu"](theirs, 1)


@pytest.mark.parametrize(("clean", "name"), [(WEBANNO, "x.tsv"), (SACR, "x.sacr")])
def test_damaged_files_give_a_result_or_a_clear_error(tmp_path, clean, name):
    rng, survivors = random.Random(0), 0
    for _ in range(600):
        place = rng.randrange(len(clean))
        text = (
            clean[:place]
            + rng.choice(["", *'\t\n{}[]-_.#|09"\\²', "\n\n"])
            + clean[place + rng.choice([0, 1, 5, 999]) :]
        )
        with suppress(UbiuError):
            for document in read(tmp_path, text, name):
                survivors += all(
                    write(d, 1) for write in WRITERS.values() for d in (document, with_chains(document, [0]))
                )
    assert survivors > 20


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("Fine.\n\n{Ann She left.\n", "x.sacr", "x.sacr:3: a mention of Ann is not closed"),
        ("{Ann:" + "a=bbbb" * 50, "x.sacr", "x.sacr:1: the brace in"),
        (WEBANNO.replace("17-20", "17-90"), "x.tsv", "x.tsv:15: these offsets"),
        (WEBANNO.replace("TSV 3.3", "TSV 2"), "x.tsv", "export the document as"),
        (PHRASE.format("coref_chains=id0", "_"), "x.conllu", "x.conllu:1: cannot read 'coref_chains=id0'"),
    ],
)
def test_bad_files_are_refused_with_their_line(tmp_path, text, name, message):
    with pytest.raises(UbiuError, match=message):
        read(tmp_path, text, name)


def test_stanzas_chains(tmp_path):
    cells = ["start-repr-id0,unit-id1", "middle-id0", "start-id0,end-id0", "end-id0", "unit-id1"]
    rows = (f"{n}\tw\tw\tX\t_\t_\t{n - 1}\tdep\t_\tner=O|coref_chains={cell}\n" for n, cell in enumerate(cells, 1))
    (document,) = read(tmp_path, "".join(rows), "stanza.conllu")
    assert chains_of(document) == [[(0,), (4,)], [(0, 1, 2), (2, 3)]] and set(document.misc) == {"ner=O"}


def test_bosques_newdoc_id(tmp_path):
    text = "".join(f"# newdoc_id = {name}\n{PHRASE.format('_', '_')}\n" for name in ("CF1", "CF2"))
    documents = read(tmp_path, text, "bosque.conllu")
    assert [document.name for document in documents] == ["CF1", "CF2"]
    assert WRITERS["conllu"](documents[1], 2).count("newdoc") == 1


@needs_shared
@pytest.mark.parametrize("name", ["own1.sacr", "webanno1.tsv", "stanza_chains1.conllu"])
def test_other_peoples_files(ubiu, name):
    ubiu("convert", SHARED / "cases/files/tools" / name, "-o", "out.conllu")
    assert worded_chains(read_corpus(["out.conllu"])[0])[0][:2] == ["Odile", "She"]
    assert "coref_chains" not in Path("out.conllu").read_text()
