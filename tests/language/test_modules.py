import json
import re

import numpy as np
import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.language.module import available_modules, load_language

from ..helpers import TRAIN, sketch, text_of
from ..needs import REPOSITORY, SHARED, needs_shared


def heads(text):
    return text.column("form")[np.flatnonzero(text.flag("head"))].strings()


@pytest.mark.parametrize(
    ("lang", "sentence", "expected"),
    [
        ("en", "She/_/2/SBJ/_/_/PRP spoke/_/0/ROOT/_/_/VBD of/_/2/ADV/_/_/IN law/_/3/PMOD/_/_/NN", "Sg F Sg U"),
        (
            "de",
            "Regierung/_/2/SUBJ/cas=n|num=sg|gend=fem/_/NN half/_/0/ROOT/_/_/VVFIN ihnen/_/2/OBJD/num=pl/_/PPER",
            "Sg F Pl U",
        ),
        ("nl", "Jan/_/2/su/type=name|num=singular/_/N zag/_/0/ROOT/_/_/WW haar/_/2/obj1/_/_/VNW", "Sg M Sg F"),
        (
            "es",
            "Ana/_/2/suj/postype=proper|gen=f/_/n vio/_/0/sentence/_/_/v coches/_/2/cd/postype=common|gen=m|num=p/_/n",
            "Sg F Pl M",
        ),
        (
            "ca",
            "Ella/_/2/suj/postype=personal|gen=f|num=s/_/p veu/_/0/sentence/_/_/v gats/_/2/cd/postype=common|num=p/_/n",
            "Sg F Pl U",
        ),
        ("it", "Maria/_/2/SUBJ/_/_/SPN vede/_/0/ROOT/_/_/VI gatti/_/2/OBJ/_/_/SP", "Sg F Pl U"),
    ],
)
def test_the_semeval_tag_sets(lang, sentence, expected):
    text = text_of(sketch(sentence), lang)
    nodes = np.flatnonzero(text.flag("head"))
    assert nodes.tolist() == [0, len(text) - 1] and text.flag("subject")[0]
    assert " ".join(text.column(tag).at(node) for node in nodes for tag in ("number", "gender")) == expected


def test_spacys_english_becomes_ud():
    text = text_of(
        sketch(
            "Tom/PROPN/2/compound/_/NER=B-PERSON Reed/PROPN/3/nsubj/_/NER=I-PERSON sat/VERB/0/root "
            "on/ADP/3/prep it/PRON/4/pobj"
        ),
        "en",
    )
    assert text.parent.tolist() == [2, 0, -1, 4, 2]
    assert text.column("deprel").strings() == ["nsubj", "flat", "root", "case", "obl"]


def test_spacys_german_becomes_ud():
    text = text_of(sketch("Er/PRON/2/sb hat/AUX/0/root mit/ADP/5/mo ihr/PRON/3/nk gelacht/VERB/2/oc/_/_/VVPP"), "de")
    assert text.parent.tolist() == [4, 4, 3, 4, -1]
    assert text.column("deprel").strings() == ["nsubj", "aux", "case", "obl", "root"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("parent.upos=VERB upos!=PUNCT", ["dog"]),
        ("prev.word= ", ["The"]),
        ("next.word=@animals", ["The"]),
        ("child.deprel=det child.word=the", ["dog"]),
        ("upos=NOUN|VERB nochild.deprel=det", ["ran"]),
        ("Number=Sing", ["dog"]),
    ],
)
def test_rules(tmp_path, rule, expected):
    (tmp_path / "xx.toml").write_text(f"[flags]\nhead = '{rule}'\n[lists]\nanimals = 'cat dog'\n")
    document = sketch("The/DET/2/det dog/NOUN/3/nsubj/Number=Sing ran/VERB/0/root ./PUNCT/3/punct")
    assert heads(text_of(document, str(tmp_path / "xx.toml"))) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("head = 'upos=(NOUN'", "bad regex"),
        ("head = 'upso=NOUN'", "unknown field 'upso'"),
        ("head = 'father.upos=NOUN'", "unknown neighbour"),
        ("haed = 'upos=NOUN'", "unknown flag 'haed'"),
        ("head = 'word=@none'", "no word list"),
        ("head = 3", "must be a rule"),
        ("head = upos", "not valid TOML"),
        ("[numbre]", "unknown section"),
    ],
)
def test_a_mistake_names_its_module_and_line(tmp_path, line, message):
    (tmp_path / "xx.toml").write_text(f"# head\n[flags]\n{line}\n")
    with pytest.raises(UbiuError, match=rf"xx.toml:3: .*{message}"):
        load_language(str(tmp_path / "xx.toml"))


def test_a_module_from_an_installed_package(tmp_path, monkeypatch):
    (tmp_path / "qq.toml").write_text("name = 'Q'")
    (tmp_path / "qq_package.py").write_text(f"MODULE = {str(tmp_path / 'qq.toml')!r}")
    (info := tmp_path / "qq-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: qq\nVersion: 1")
    (info / "entry_points.txt").write_text("[ubiu.lang_modules]\nqq = qq_package:MODULE")
    monkeypatch.syspath_prepend(tmp_path)
    assert load_language("qq").name == "Q"


def test_list_new_and_check(ubiu, tmp_path):
    assert all(f"\n{code} " in ubiu("lang", "list").out for code in available_modules())
    ubiu("lang", "new", "xx")
    assert "exists already" in ubiu("lang", "new", "xx", status=1).err
    generic = ubiu("lang", "check", "zz", TRAIN)
    assert "generic UD module" in generic.err and ubiu("lang", "check", "xx.toml", TRAIN).out == generic.out
    (tmp_path / "xx.toml").write_bytes("\ufeff[flags]\r\nhead = 'upos=NOUN|PROPN'".encode())
    missed = json.loads(ubiu("lang", "check", "xx.toml", TRAIN, "--json").out)["missed"][0]
    assert (missed["rule"], missed["mentions"], missed["example"]) == (
        "upos=PRON deprel=nsubj",
        100,
        "[She] climbs the",
    )


@needs_shared
def test_the_guides_penn_module_reaches_its_figures(ubiu, tmp_path):
    lines = [line.split("\t") for line in (SHARED / "corpora/en_gum/dev.conllu").read_text("utf-8").split("\n")]
    bare = ("\t".join([*cells[:3], "_", cells[4], "_", *cells[6:]] if len(cells) == 10 else cells) for cells in lines)
    (tmp_path / "penn.conllu").write_text("\n".join(bare), "utf-8")
    guide = (REPOSITORY / "docs" / "languages.md").read_text("utf-8")
    (tmp_path / "penn.toml").write_text(re.search(r"```toml\n(# penn.toml.*?)```", guide, re.S)[1])
    figures = json.loads(ubiu("lang", "check", "penn.toml", "penn.conllu", "--json").out)["percentages"]
    assert figures["head recall"] > 90 and figures["head precision"] > 85


def test_each_snippet_of_the_guide_can_be_appended_to_a_new_module(ubiu, tmp_path):
    guide = (REPOSITORY / "docs" / "languages.md").read_text("utf-8")
    snippets = [own for own in re.findall(r"```toml\n(.*?)```", guide, re.S) if "entry-points" not in own]
    ubiu("lang", "new", "xx")
    template = (tmp_path / "xx.toml").read_text("utf-8")
    for snippet in snippets:
        (tmp_path / "xx.toml").write_text(template + snippet, "utf-8")
        assert ubiu("lang", "check", "xx.toml", TRAIN).out
    (tmp_path / "xx.toml").write_text(template + snippets[0] * 2, "utf-8")
    assert "write each section once" in ubiu("lang", "check", "xx.toml", TRAIN, status=1).err
