import random
from dataclasses import replace

import pytest

from ubiu_proj.formats import conllu
from ubiu_proj.text.layout import Layout, with_spacing

from ..helpers import parse, random_document


def contracted(token, *words):
    rows = [f"{n}\t{form}\t_\tX\t_\t_\t0\tdep\t_\t_" for n, form in enumerate([*words, "rey"], 1)]
    return Layout(parse("\n".join([f"1-{len(words)}\t{token}" + "\t_" * 8, *rows])))


def shown(layout):
    return [layout.text[piece.start : piece.end] for piece in layout.pieces]


def test_a_contraction_is_shown_as_it_was_written():
    layout = contracted("del", "de", "el")
    assert shown(layout) == ["del", "rey"] and layout.words(1, 2) == "del rey"
    assert layout.nodes(0, 1) == (1, 2)


def test_an_attached_pronoun_can_be_pointed_at():
    assert shown(contracted("dándole", "dando", "le")) == ["dándo", "le", "rey"]


@pytest.mark.parametrize("seed", range(30))
def test_a_plain_text_keeps_its_spacing_through_conllu(seed):
    rng = random.Random(seed)
    document, text, offsets = random_document(rng), rng.choice(["", "\n\t"]), []
    for sentence in document.sentences:
        sentence.comments.clear()
    for form in document.form:
        offsets.append((len(text), len(text) + len(form)))
        text += form + rng.choice([" ", " ", "  ", "\n", "\r\n\r\n", "\u00a0", "** | \\n "])
    saved = conllu.write(with_spacing(replace(document, text=text + "\n", offsets=offsets)), 1)
    assert Layout(parse(saved)).text == text + "\n"
