import random
import re

import numpy as np
import pytest

from ubiu_proj.text.document import Document
from ubiu_proj.text.quotations import Marks, find_quotations

from ..helpers import text_of


def flat(text):
    """Each line is a paragraph of one sentence, in which only Tom, Ann and punctuation are tagged."""
    document = Document("flat")
    for line in text.splitlines():
        tokens = list(re.finditer(r"\w+|\S", line))
        start = document.add_sentence([token[0] for token in tokens], ["# newpar"]).start
        for node, token in enumerate(tokens, start):
            document.parent[node] = start if node > start else -1
            document.upos[node] = "PROPN" if token[0] in ("Tom", "Ann") else "X" if token[0].isalnum() else "PUNCT"
            if line[token.end() : token.end() + 1].strip():
                document.add_misc(node, "SpaceAfter=No")
    return document


def quoted(text, lang):
    document = flat(text)
    speech = text_of(document, lang).speech
    spans = (np.flatnonzero(speech.quotation == n) for n in range(1, speech.quotation.max() + 1))
    return [
        ("".join(document.form[n] for n in nodes), document.form[who] if who >= 0 else None)
        for nodes in spans
        for who in [speech.quoted_by[nodes[0]]]
    ]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "‘Go,’ said Tom. ‘Now.’", [("‘Go,’", "Tom"), ("‘Now.’", "Tom")]),
        ("en", "'Go,' said Tom.\n'No.'", [("'Go,'", "Tom"), ("'No.'", None)]),
        ("en", "‘The dogs’ bowl,’ Ann said.", [("‘Thedogs’bowl,’", "Ann")]),
        ("en", "Feed 'em the dogs bowl.", []),
        ("en", "“He said ‘no’ twice,” said Ann.", [("“Hesaid‘no’twice,”", "Ann")]),
        ("en", "‘He said “no” twice,’ said Ann.", [("‘Hesaid“no”twice,’", "Ann")]),
        ("en", "‘One.\n‘Two.’", [("‘One.", None), ("‘Two.’", None)]),
        ("en", 'Tom said: "Go."', [('"Go."', "Tom")]),
        ("de", "„Geh“, sagte Tom.\n»Nein«, rief Ann.", [("„Geh“", "Tom"), ("»Nein«", "Ann")]),
        ("fr", "« Va », dit Tom.\n— Non.", [("«Va»", "Tom"), ("—Non.", None)]),
    ],
)
def test_marks_and_tags(lang, text, expected):
    assert quoted(text, lang) == expected


@pytest.mark.parametrize("seed", range(40))
def test_quotations_never_overlap_or_leave_their_paragraph(seed):
    rng = random.Random(seed)
    lines = ("".join(rng.choices([*"\"'‘’“”«»—,. ", " A", "b "], k=20)) + "z" for _ in range(4))
    words = text_of(flat("\n".join(lines)), "en")
    paragraph = words.speech.paragraph
    marks = Marks(*map(words.flag, ("quote_open", "quote_close", "turn")), words.column("quote_kind").codes)
    (first, last), _ = find_quotations(words, marks, paragraph, 9)
    assert (first <= last).all() and (last[:-1] < first[1:]).all() and (last - first <= 9).all()
    assert (paragraph[first] == paragraph[last]).all()
