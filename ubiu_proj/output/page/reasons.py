"""What the view's script is told of why mentions were linked."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ubiu_proj.output.page.content import percent
from ubiu_proj.output.page.layout import Layout
from ubiu_proj.output.reasons.explanation import Explainer

_CHOICES = 4


def reason_content(explainer: Explainer, layout: Layout, rows: Sequence[int]) -> dict[str, Any]:
    """For each head: [reason, [[first, last, percent] of each candidate], [numbers of its precedents]]."""
    analysis, links, chains = explainer.resolution.analysis, explainer.resolution.links, explainer.resolution.chains

    def account(row: int) -> list[Any]:
        voted = np.array(explainer.pair_rows(row)[0], int)
        best = voted[np.argsort(-links.share[voted])[:_CHOICES]]
        found = (chains.written.get(own) for own in analysis.paired_rows[analysis.pairs.antecedent[best]].tolist())
        choices = [[*layout.span(m.words), percent(s)] for m, s in zip(found, links.share[best], strict=True) if m]
        return ["" if chains.entities.antecedent[row] >= 0 else explainer.why_unlinked(row), choices, []]

    return {"accounts": list(map(account, rows)), "precedents": []}
