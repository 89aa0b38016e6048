"""A corpus typed out as plain text, and a resolver's chains on that text put back on the corpus's own words."""

from dataclasses import replace

import numpy as np

from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.text.document import Entity, Mention, sort_entities


def typed_out(document):
    """The text as its corpus spaces it, with a blank line between paragraphs or turns, and each word's characters."""
    text, ranges, speaker = "", {}, None
    for sentence in document.sentences:
        if text and (sentence.comment("newpar") is not None or sentence.comment("speaker") != speaker):
            text = text.rstrip() + "\n\n"
        speaker = sentence.comment("speaker")
        for token in document.tokens(sentence):
            start, end = len(text), len(text) + len(token.form)
            for node in reversed(token.nodes):  # an attached pronoun gets the token's end
                is_written = node != token.nodes[0] and token.form[: end - start].endswith(document.form[node])
                size = len(document.form[node]) if is_written else 1
                ranges[node] = (start if node == token.nodes[0] else max(start, end - size), max(start + 1, end))
                end = ranges[node][0]
            text += token.form + " " * token.space_after
    return text.rstrip() + "\n", dict(sorted(ranges.items()))


def without_zeros(document):
    """Plain text has no place for a zero's mention."""
    entities = [
        Entity(
            [
                replace(mention, words=tuple(word for word in mention.words if not document.is_zero(word)))
                for mention in entity.mentions
                if not document.is_zero(mention.head)
            ]
        )
        for entity in document.entities
    ]
    return document.with_entities(sort_entities(entities))


def on_words_of(key, resolved):
    """Only the characters of each mention count. Its head is the key's for that span, or comes from the key's tree."""
    ranges, sentence = typed_out(key)[1], key.sentence_numbers()
    nodes, (starts, ends) = list(ranges), np.array(list(ranges.values())).T
    heads, taken, entities = {m.words: m.head for m in without_zeros(key).mentions()}, set(), []
    for entity in without_zeros(resolved).entities:
        entities.append(Entity([]))
        for mention in entity.mentions:
            start, end = resolved.offsets[mention.words[0]][0], resolved.offsets[mention.words[-1]][1]
            words = tuple(nodes[np.searchsorted(ends, start, "right") : np.searchsorted(starts, end)])
            if words and words not in taken:
                taken.add(words)
                head = heads.get(words, key.head_of(words))
                entities[-1].mentions.append(Mention(tuple(w for w in words if sentence[w] == sentence[head]), head))
    return key.with_entities(sort_entities(entities))


def as_texts(key):
    return [RawDocument("text", document.name, 1, typed_out(document)[0]) for document in key]


def plain_score(key, resolved):
    """CoNLL F1 by head match, without singletons or zeros."""
    return score(list(map(without_zeros, key)), list(map(on_words_of, key, resolved)))["conll"]


def entity_at(document, start, end):
    """The entity of the mention whose head is in a range of characters, and whose edges are nearest to the range's."""
    offsets = document.offsets
    found = [
        (abs(offsets[m.words[0]][0] - start) + abs(offsets[m.words[-1]][1] - end), number)
        for number, entity in enumerate(document.entities)
        for m in entity.mentions
        if start <= offsets[m.head][0] < offsets[m.head][1] <= end
    ]
    return min(found)[1] if found else None
