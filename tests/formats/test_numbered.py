import pytest

from ubiu_proj.formats import WRITERS, read_corpus

from ..helpers import chains_of

UD_COLUMNS = """#begin document (b); part 000
1-2 Au _ _ _ _ _ _ _ _ _ 0 * * _
1 À à ADP _ _ 3 case _ _ _ 0 * * _
2 le le DET _ _ 3 det _ _ _ 0 * * (1
3 port port NOUN _ _ 5 obl _ _ _ 0 * * 1)
4 Maud Maud PROPN _ _ 5 nsubj _ _ _ 0 * * (0)
5 attend attendre VERB _ _ 0 root _ _ _ 0 * * _

1 Elle il PRON _ _ 2 nsubj _ _ _ 1 * * (0)
2 revient revenir VERB _ _ 0 root _ _ _ 1 * * _
3-4 du _ _ _ _ _ _ _ _ _ 1 * * _
3 de de ADP _ _ 5 case _ _ _ 1 * * _
4 le le DET _ _ 5 det _ _ _ 1 * * (1
5 port port NOUN _ _ 2 obl _ _ _ 1 * * 1)

#end document
"""
UD_COLUMNS = "".join(line if line.startswith("#") else line.replace(" ", "\t") for line in UD_COLUMNS.splitlines(True))


def read(tmp_path, content):
    (tmp_path / "in.conll").write_text(content)
    return read_corpus([tmp_path / "in.conll"])[0]


@pytest.mark.parametrize("first_word", ["Au", "Elle"])
def test_ud_columns_with_multiword_tokens(tmp_path, first_word):
    content = UD_COLUMNS
    if first_word == "Elle":
        content = content[: content.index("1-2")] + content[content.index("1\tElle") :]
    document = read(tmp_path, content)
    assert document.form[-5:] == ["Elle", "revient", "de", "le", "port"] and document.upos[-1] == "NOUN"
    assert document.form[document.parent[-1]] == "revient" and len(document.entities) == 2
    assert "# text = Elle revient du port\n" in WRITERS["conllu"](document, 1)
    assert WRITERS[document.format](document, 1) == content


def test_brackets_joined_by_an_underscore_and_a_word_before_its_tag(tmp_path):
    rows = "0\tcoin\tNN\t(1\n1\tin\tIN\t-\n2\ther\tPRP\t(2_(3)\n3\tbox\tNN\t2)_1)\n"
    document = read(tmp_path, f"#begin document (a); part 000\n{rows}#end document\n")
    assert document.form == ["coin", "in", "her", "box"]
    assert chains_of(document) == [[(0, 1, 2, 3)], [(2,)], [(2, 3)]]
