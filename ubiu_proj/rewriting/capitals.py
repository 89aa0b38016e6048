"""Sentences in capitals are rewritten as if they were in ordinary case, and their edits get the capitals back."""

from dataclasses import replace
from itertools import groupby

from ubiu_proj.parsing.prose import is_in_capitals
from ubiu_proj.text.passage import Sentence
from ubiu_proj.text.surface import Surface


def in_ordinary_case(surface: Surface) -> tuple[Surface, set[int]]:
    """With the nodes that were in capitals. In the text a name keeps them, as it may be an acronym."""

    def written(first: Sentence, last: Sentence) -> str:
        return surface.text[slice(*surface.range(first.start, last.end - 1))]

    runs = (list(run) for _, run in groupby(surface.document.sentences, lambda one: written(one, one).isupper()))
    sentences = [sentence for run in runs if is_in_capitals(written(run[0], run[-1])) for sentence in run]
    nodes = {node for sentence in sentences for node in range(sentence.start, sentence.end)}
    if not nodes:
        return surface, nodes
    forms, letters = list(surface.document.form), list(surface.text)
    for node in nodes:
        start, end = surface.offsets[node]
        if surface.flag("name")[node] or surface.flag("title")[node]:
            forms[node] = forms[node].title()
        elif len(lower := surface.text[start:end].lower()) == end - start:
            forms[node], letters[start:end] = forms[node].lower(), lower
    document = replace(surface.document, form=forms, text="".join(letters), offsets=surface.offsets)
    return Surface(document, surface.language), nodes
