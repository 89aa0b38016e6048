"""The word beside each quotation that tells who speaks, as Tom does in "No," said Tom."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.marks import Print
from ubiu_proj.discourse.relinking import count_between, looked_up
from ubiu_proj.discourse.weights import Weights, chances_of
from ubiu_proj.text.quotations import Spans
from ubiu_proj.text.speech import subjects_of
from ubiu_proj.text.words import NOWHERE

#: The candidates, counted from the first subject after the quotation. Those below 0 stand before it.
_PLACES = np.array([0, 1, -1, -2, -3])


def find_tags(printed: Print, spans: Spans, weights: Weights) -> tuple[Array, Array]:
    """For each quotation, the node or NOWHERE, and the chance that it is the speaker."""
    batch, flag, (first, last) = printed.batch, printed.batch.flag, spans
    outside, size = spans.numbers(len(batch)) == 0, len(batch)
    announces = printed.announces
    is_break = printed.is_stop | ~outside | (printed.begins_paragraph & ~np.roll(announces, 1))
    clause = np.cumsum(is_break) + batch.document
    verbs = np.flatnonzero(outside & (flag("speech_verb") | (flag("verb") & ~flag("auxiliary"))))
    subjects = subjects_of(batch, verbs, outside & ~printed.is_stop, clause)
    # As in "she heard him say".
    is_heard = flag("object")[verbs - 1] & (batch.parent[verbs - 1] == batch.parent[verbs]) & flag("not_a_tag")[verbs]
    subjects = np.where(is_heard, verbs - 1, subjects)
    acts, speaks = (np.isin(np.arange(size), each) for each in (subjects, subjects[flag("speech_verb")[verbs]]))
    nodes = np.flatnonzero(outside & (acts | (flag("subject") & ~flag("relative") & ~flag("verb"))))
    if not len(nodes) or not len(first):
        return np.full(len(first), NOWHERE), np.zeros(len(first))
    places, is_after = np.searchsorted(nodes, last)[:, None] + _PLACES, _PLACES >= 0
    node, first, last = nodes[places % len(nodes)], first[:, None], last[:, None]
    is_there = np.where(is_after, node > last, node < first) & (places >= 0) & (places < len(nodes))
    is_there &= clause[node] == clause[np.where(is_after, last, first - 1)]
    is_there &= batch.document[node] == batch.document[first]
    start, end = np.where(is_after, last + 1, node + 1), np.where(is_after, node, first)
    of_words = {
        "subject": acts[node],
        "nearest": np.isin(_PLACES, (0, -1)),
        "distance": np.log1p((end - start).clip(0)),
        "across a subject": count_between(acts, start, end) > 0,
        "after a verb": flag("verb")[node - 1],
        "across a comma": count_between(printed.matches("[,;(]"), start + 1, end - 1) > 0,
        "across a speaker": count_between(speaks, start, end) > 0,
        "reports a clause": count_between(flag("clause_opener"), node + 2, node + 4) > 0,
        "name": flag("name")[node],
        "personal": (printed.is_personal | batch.column("shown_sex").test(("M", "F").__contains__))[node],
        "plural": batch.column("number").equals("Pl")[node],
        "verb of the main clause": batch.parent[batch.parent[node]] < 0,
    }
    final = batch.document_start[batch.document[last] + 1] - 1
    closing, following = np.where(flag("quote_mark")[last], last - 1, last), np.minimum(last + 1, final)
    clause_end = np.minimum(np.searchsorted(clause, clause[last], "right"), final)
    of_quotations = {
        "any": True,
        "ends in a comma": printed.form.equals(",")[closing] | printed.form.equals(",")[following],
        "ends in a full stop": printed.form.equals(".")[closing],
        "lower case follows": printed.is_lower[following],
        "a sentence follows": printed.is_title[following] & ~(flag("name") | flag("speaker_word"))[following],
        "one sentence": batch.sentence[node] == batch.sentence[np.where(is_after, closing, first)],
        "announced": announces[first - 1] & outside[first - 1],
        "next one announced": announces[clause_end - 1] & ~outside[clause_end] & ~printed.form.equals(",")[closing],
    }
    # Whoever just acts beside a quotation is no tag.
    is_unfinished = of_quotations["ends in a comma"] | of_quotations["lower case follows"]
    is_unfinished = is_unfinished | of_quotations["one sentence"]
    is_there &= speaks[node] | np.where(is_after, is_unfinished, of_quotations["announced"])
    signs = of_words | of_quotations | {f"speaks, {name}": speaks[node] & each for name, each in of_quotations.items()}
    sides = {"after": is_after & is_there, "before": ~is_after & is_there}
    evidence = {f"{side}: {name}": values * holds for name, values in signs.items() for side, holds in sides.items()}
    speaker = np.where(is_there, _speaking(printed)[node], NOWHERE)
    chances = chances_of(weights.score("tag", evidence | {"nobody": speaker < 0}, (first[:, 0], speaker)))
    best = np.arange(len(node)), chances.argmax(1)
    return np.where(chances[best] > 0.5, speaker[best], NOWHERE), chances[best]


def _speaking(printed: Print) -> Array:
    """By node, the word for whom it speaks. A voice speaks for its owner, and a pause or a letter for nobody."""
    batch, flag = printed.batch, printed.batch.flag
    owner = batch.first_child(flag("possessive") | (flag("complement") & flag("name")))
    tag = np.where(flag("mouthpiece") & (owner >= 0), owner, np.arange(len(batch)))
    nickname = batch.first_child(flag("nickname"))
    nickname = looked_up(nickname, batch.first_child(nickname >= 0)[tag])
    tag = np.where(nickname >= 0, nickname, tag)
    following = batch.step("next", tag)
    tag = np.where(flag("noun")[tag] & flag("name")[following] & (following >= 0), following, tag)  # old man Morgan
    is_thing = batch.column("being").test(("abstract", "time", "place", "thing").__contains__)
    is_thing &= flag("noun") & ~flag("mouthpiece") & ~printed.is_title
    return np.where(is_thing[tag], NOWHERE, tag)
