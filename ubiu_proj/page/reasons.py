"""What the view's script is told of why mentions were linked."""

from collections.abc import Sequence
from typing import Any

from ubiu_proj.page.content import percent
from ubiu_proj.reasons.explanation import Explainer
from ubiu_proj.reasons.precedents import SimilarCase
from ubiu_proj.reasons.reasoning import Account
from ubiu_proj.reasons.wording import LEARNED

_CHOICES = 4


def reason_content(explainer: Explainer, rows_by_document: Sequence[Sequence[int | None]]) -> list[dict[str, Any]]:
    """For each document, an account of each of these heads, and the precedents that the accounts name by number.

    An account is [reason, [[first, last, percent] of each candidate], [precedents]]. A learned mention may have
    no head among the model's.
    """
    accounts = explainer.reasoner.accounts([row for rows in rows_by_document for row in rows if row is not None])
    described = zip(accounts, explainer.similar_cases(accounts), strict=True)
    contents = []
    for document, rows in enumerate(rows_by_document):
        layout, entries = explainer.names.layout(document), []
        numbered: dict[int, tuple[int, SimilarCase]] = {}
        for row in rows:
            account, cases = (Account(LEARNED, []), []) if row is None else next(described)
            choices = [
                [*layout.span(explainer.names.mention(c.row).words), percent(c.probability)] for c in account.choices
            ]
            numbers = [numbered.setdefault(id(case), (len(numbered), case))[0] for case in cases]
            entries.append([account.reason, choices[:_CHOICES], numbers])
        precedents = [[c.antecedent, c.anaphor, int(c.coreferent), c.source(), c.passage] for _, c in numbered.values()]
        contents.append({"accounts": entries, "precedents": precedents})
    return contents
