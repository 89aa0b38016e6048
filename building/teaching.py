"""The teachers of the fast models: the readers of a pinned commit, whose code also parses what they label.

Labelling is the slowest part of a build. Since the teachers are pinned like any other source, neither a later commit
nor the rebuilding of a reader changes the labels, and they are made only once.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from building.annotating import PIPELINE_VERSION, needs_reader, pinned_pipeline
from building.caching import ROOT, WORK, kept
from ubiu_proj.formats import conllu, parse_document
from ubiu_proj.formats.raw import RawDocument

#: Move it to a later commit when the readers have become better there.
TEACHER_COMMIT = "a655eceba90e2033f7f25559fc450cde20f6a551"


def labelled_texts(teacher, code, texts):
    """`texts` has each text by its name."""
    lines = [json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items()]
    return _labelled(teacher, code, "jsonl", lines)


def labelled_words(teacher, code, documents):
    """With all the chains that the teacher finds in their words, in place of their own."""
    return _labelled(teacher, code, "conllu", [conllu.write(document.with_entities([]), 1) for document in documents])


def _labelled(teacher, code, format, inputs):
    pipeline = None if needs_reader(code) else pinned_pipeline(code)
    options = ["-m", teacher, "--lang", code, "--parser", f"spacy:{pipeline}" if pipeline else "reader", "--force"]
    maker = TEACHER_COMMIT, options, pipeline and PIPELINE_VERSION
    outputs = kept(maker, inputs, lambda group: _resolved(group, format, options))
    return [parse_document(RawDocument("conllu", "teacher", 1, output)) for output in outputs]


def _resolved(inputs, format, options):
    """The CoNLL-U of each input. Each has a file of its own, so that its ids do not depend on the others."""
    with TemporaryDirectory() as given, TemporaryDirectory() as found:
        for number, text in enumerate(inputs):
            Path(given, f"{number}.{format}").write_text(text, "utf-8")
        command = [sys.executable, "-m", "ubiu_proj", "resolve", given, *options, "--to", "conllu", "-o", found]
        subprocess.run(command, cwd=_checkout(), env=os.environ | {"PYTHONPATH": "."}, check=True)
        return [Path(found, f"{number}.conllu").read_text("utf-8") for number in range(len(inputs))]


def _checkout():
    if not (folder := WORK / TEACHER_COMMIT).exists():
        archive = subprocess.run(["git", "archive", TEACHER_COMMIT], cwd=ROOT, capture_output=True)
        if archive.returncode:
            raise SystemExit(f"this clone lacks the teacher's commit {TEACHER_COMMIT}; run 'git fetch --unshallow'")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(partial := folder.with_suffix(".partial"), filter="data")
        partial.rename(folder)
    return folder
