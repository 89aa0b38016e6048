"""What the model thinks of a draft's links. It is laid over the draft, and never changes it."""

from collections.abc import Sequence
from typing import NamedTuple

from ubiu_proj.text.document import Mention
from ubiu_proj.web.draft import Draft

#: From this confidence on, the model's link casts doubt on a draft that lacks it.
_SURE = 0.5


class Standing(NamedTuple):
    """Marks are given by their numbers."""

    #: What a mark hangs on: the model's antecedent where the draft agrees, and else its entity's mark before it.
    antecedent: int | None
    #: The model's belief in the draft's decision. None once the user has decided.
    confidence: float | None = None
    #: The mark that the model would link it to instead.
    rival: int | None = None


def standings(draft: Draft, proposed: Sequence[Mention]) -> list[Standing]:
    """`proposed` are the model's own mentions. One stands for the mark with its words, or else with its head."""
    by_words = {mark.words: number for number, mark in enumerate(draft.marks)}
    exact = {mention.words for mention in proposed}
    by_head = {mark.head: number for number, mark in enumerate(draft.marks) if mark.words not in exact}
    mark_of = {id(mention): by_words.get(mention.words, by_head.get(mention.head)) for mention in proposed}
    mention_of = {mark_of[id(mention)]: mention for mention in proposed}
    latest: dict[str, int] = {}
    result = []
    for number, mark in enumerate(draft.marks):
        standing, resolved = Standing(latest.get(mark.entity)), mention_of.get(number)
        latest[mark.entity] = number
        target = mark_of.get(id(resolved.antecedent)) if resolved else None
        if resolved and resolved.confidence is not None and target is not None and target != number:
            decided = draft.checked or mark.head in draft.confirmed
            if draft.marks[target].entity == mark.entity:
                standing = Standing(target, None if decided else resolved.confidence)
            elif not decided and resolved.confidence >= _SURE:
                standing = Standing(standing.antecedent, 1 - resolved.confidence, target)
        result.append(standing)
    return result


def with_followers(standings: Sequence[Standing], mark: int) -> set[int]:
    """The mark, and the later ones that hang on it, directly or not."""
    moving = {mark}
    for number in range(mark + 1, len(standings)):
        if standings[number].antecedent in moving:
            moving.add(number)
    return moving
