import json
from dataclasses import replace

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats import input_files, jsonl, output_format, read_corpus, split_documents

from ..helpers import PHRASE, parse

WORDS = PHRASE.format("Entity=(e1--1)", "_")


@pytest.mark.parametrize("name", ["in.jsonl", "unnamed"])
def test_a_line_with_text_is_plain_text_and_keeps_its_keys(tmp_path, name):
    records = [{"id": 0, "text": "Ann left", "meta": {"a": [1]}, "tokens": 2}, {"text": ""}]
    (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    first, second = split_documents(tmp_path / name)
    assert (first.format, first.file_format, first.text, first.name) == ("text", "jsonl", "Ann left", "0")
    assert (second.text, second.name) == ("", f"{name.partition('.')[0]}-2")
    document = replace(parse(WORDS), format="text", original=first.record, text=first.text, offsets=[(0, 3), (4, 8)])
    written = jsonl.record_of(document)
    assert written.items() >= records[0].items() and written["char_clusters"] == [[[0, 3]]]
    assert written["sentences"] == [["Ann", "left"]] and first.record == records[0]


def test_a_folder_gives_what_can_be_read_and_names_the_rest(tmp_path, caplog):
    table = "#begin document (a); part 0\na 0 0 Ann (0)\n#end document\n"
    prose = dict.fromkeys(["a.md", "b.text", "chapter", "chapter.2"], "Ann left.")
    annotated = {"c.v4_auto_conll": table, "d.txt": table, "e.dev": WORDS}
    for name, text in {**prose, **annotated, "f.py": "x = 1", "binary": "\0", ".hidden": "x"}.items():
        (tmp_path / name).write_text(text)
    assert {file.name for file in input_files(tmp_path, plain_text=True)} == {*prose, *annotated}
    assert caplog.messages[0].endswith(": binary, f.py")
    assert {file.name for file in input_files(tmp_path)} == {*annotated}
    assert caplog.messages[1].endswith("annotated text: a.md, b.text, binary, chapter, chapter.2, f.py")


def test_conllu_with_spaces_is_not_taken_for_prose(tmp_path):
    (tmp_path / "a.txt").write_text(WORDS.replace("\t", "  "))
    with pytest.raises(UbiuError, match=r"a.txt:1: .*tabs"):
        read_corpus([tmp_path / "a.txt"])
    (tmp_path / "b.txt").write_text("1 cup of flour, sifted, and 2 large brown eggs\n")
    assert next(split_documents(tmp_path / "b.txt")).format == "text"


def test_an_outputs_name_asks_for_its_format():
    assert [output_format(name, "conllu") for name in ("a.htm", "a.md", "a.JSONL.gz", "a")] == [
        *("html", "text", "jsonl", "conllu")
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_is_told_from_jsonlines(tmp_path, indent):
    (tmp_path / "in.json").write_text(json.dumps([{"id": 1, "text": "Ann left"}], indent=indent))
    with pytest.raises(UbiuError, match=r"in.json:1: this is a JSON list; give one document a line"):
        list(split_documents(tmp_path / "in.json"))
