import json
from pathlib import Path

import pytest

import ubiu_proj

from ..needs import needs_encoder, needs_module

pytestmark = needs_module("spacy", "en_core_web_md")
TEXT = "Maria bought a lamp. She put it on her desk."
GERMAN = (
    "Die Kinder haben gestern im Garten gespielt, und danach sind sie mit ihrer Mutter in die Stadt gefahren, um dort "
    "ein Eis zu essen. Es war ein schöner Tag für die ganze Familie, obwohl es am Abend noch sehr stark geregnet hat "
    "und alle ganz nass nach Hause gekommen sind. Dort haben sie dann noch lange zusammen gesessen und viel gelacht."
)


def lines(*records):
    return b"".join(
        (record if isinstance(record, bytes) else json.dumps(record).encode()) + b"\n" for record in records
    )


def records(text):
    return list(map(json.loads, text.splitlines()))


def test_a_bad_record_costs_that_record_alone(ubiu):
    bad = [{"id": 2, "text": None, "error": "mine"}, {"id": 3, "text": GERMAN}, b'{"text": "cut', b'{"text": "\xe9"}']
    Path("in.jsonl").write_bytes(lines({"id": 1, "text": TEXT}, *bad, b"[1]", {"text": TEXT}))
    shown = ubiu("resolve", "in.jsonl", "-m", "en", "-o", "out.jsonl", status=1).err
    first, *failed, last = records(Path("out.jsonl").read_text())
    assert first["edits"] == last["edits"] != [] and "5 of the records" in shown
    errors = [record.pop("ubiu_error", None) or record.pop("error") for record in failed]
    assert [error.split(":")[1] for error in errors] == list("23456") and all(error in shown for error in errors)
    assert failed == [*bad[:2], {"line": '{"text": "cut'}, {"line": '{"text": "\\xe9"}'}, {"line": "[1]"}]
    assert ubiu("resolve", "in.jsonl", "-m", "en", "--to", "text", status=1).out.count("Maria put") == 2
    for _ in range(2):
        ubiu("resolve", "in.jsonl", "-m", "en", "-o", "out/", status=1)
    assert Path("out/in.jsonl").read_text() == Path("out.jsonl").read_text()


def test_what_is_no_records_fault_writes_nothing(ubiu):
    Path("in.jsonl").write_bytes(lines({"text": TEXT}, {"text": TEXT}))
    shown = ubiu("resolve", "in.jsonl", "-m", "en", "--parser", "spacy:en_none", "-o", "out.jsonl", status=1).err
    assert shown.count("error:") == 1 and not Path("out.jsonl").exists()


@pytest.mark.parametrize("name", ["in.jsonl", "unnamed"])
def test_text_key_and_a_records_own_keys(ubiu, name):
    given = {"body": TEXT, "text": "A title", "speakers": ["Ann", "Bob"], "clusters": [7], "chunks": 3}
    Path(name).write_bytes(lines(given))
    [record] = records(ubiu("resolve", name, "-m", "en", "--text-key", "body").out)
    assert record.items() >= given.items() and record["ubiu_chunks"][0]["text"].count("Maria") > 1


@needs_encoder
def test_a_file_may_mix_languages(ubiu):
    Path("in.jsonl").write_bytes(lines({"text": TEXT}, {"text": GERMAN}))
    assert all(record["char_clusters"] for record in records(ubiu("resolve", "in.jsonl").out))


def test_a_stream_goes_on_past_errors():
    model, sources = ubiu_proj.load("en"), [TEXT, {"id": 2, "text": None}, GERMAN, {"text": TEXT, "tokens": 12}]
    results = list(model.stream(sources, errors="keep"))
    assert [isinstance(result, ubiu_proj.Failure) for result in results] == [False, True, True, False]
    assert results[1].to_dict() == {"id": 2, "text": None, "error": results[1].error} and results[3].chains
    with pytest.raises(ubiu_proj.UbiuError, match="2: a dict needs"):
        list(model.stream(sources))


@needs_module("markitdown")
def test_a_folder_of_documents(ubiu):
    from ..base.test_converting import WRITERS

    Path("in").mkdir()
    for name, write in WRITERS.items():
        write(Path("in", name))
    page = f"<html><script>it()</script><p>{TEXT}</p></html>"
    Path("in/a.html").write_text(page)
    Path("in/a.txt").write_text(TEXT)
    ubiu("resolve", "in", "-m", "en", "--to", "jsonl", "--chunk", 30, "-o", "chunks")
    found = [json.loads(path.read_text()) for path in Path("chunks").glob("*.jsonl")]
    assert len(found) == 6 and all(record["edits"] and "<script>" not in record["text"] for record in found)
    ubiu("resolve", "in", "-m", "en", "-o", "out")
    assert "Zoë put" in Path("out/a.pdf.txt").read_text()
    assert Path("out/a.html").read_text().startswith("<html><script>it()</script><p>Maria bought a lamp. Maria put")


def test_the_component_leaves_code_alone():
    import spacy

    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("ubiu")
    code = "\n\n```\nShe prints it\n```\n\nSay `it`."
    assert nlp(TEXT + code)._.resolved_text.endswith(" desk." + code)
