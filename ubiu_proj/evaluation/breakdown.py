"""What went wrong, mention by mention."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ubiu_proj.evaluation.matching import Placed, in_key_order
from ubiu_proj.evaluation.scorer import Comparison, compare
from ubiu_proj.language.module import Language
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.words import Words

ERRORS = ("missed mention", "spurious mention", "missed link", "wrong link")
MISSED_MENTION, SPURIOUS_MENTION, MISSED_LINK, WRONG_LINK = ERRORS
RIGHT = "right"


def judge(comparison: Comparison) -> Iterator[tuple[str, Placed]]:
    """A verdict on each response mention, and on each key mention that the response lacks.

    A link is right if the mention's antecedent, or else the one before it in its chain, is in its key entity.
    """
    key, response = ([copies[0] for copies in side] for side in (comparison.key, comparison.response))
    partner = {id(response[theirs].mention): key[ours] for ours, theirs in comparison.matched}
    found = {id(mention) for mention in partner.values()}
    yield from ((MISSED_MENTION, mention) for mention in key if id(mention) not in found)
    first_head = {mention.entity: mention.head for mention in sorted(key, key=lambda m: -m.head)}
    latest: dict[int, Mention] = {}
    for placed in sorted(response, key=lambda mention: mention.head):
        true, antecedent = partner.get(id(placed.mention)), placed.mention.antecedent or latest.get(placed.entity)
        latest[placed.entity] = placed.mention
        if true is None:
            yield SPURIOUS_MENTION, placed
        elif antecedent is None:
            yield (RIGHT if first_head[true.entity] == true.head else MISSED_LINK), placed
        else:
            same = id(antecedent) in partner and partner[id(antecedent)].entity == true.entity
            yield (RIGHT if same else WRONG_LINK), placed


def error_breakdown(
    key: Sequence[Document], response: Sequence[Document], language: Language, match: str, singletons: bool
) -> dict[str, dict[str, int]]:
    """For each type of mention, how many are right and how many have each error."""
    response = in_key_order(key, response)
    words = Words(response, [language] * len(response))
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for number, comparison in enumerate(compare(key, response, match, singletons)):
        overt = words.document_start[number] + response[number].overt_nodes()
        for verdict, placed in judge(comparison):
            flags = (flag for flag in ("pronoun", "name", "noun") if words.flag(flag)[overt[int(placed.head)]])
            tally["zero" if placed.arcs is not None else next(flags, "other")][verdict] += 1
    kinds = (kind for kind in ("pronoun", "zero", "name", "noun", "other") if kind in tally)
    return {kind: {verdict: tally[kind][verdict] for verdict in (RIGHT, *ERRORS)} for kind in kinds}
