"""Whether the fast tier's stated reasons are the model's own, and what a page costs.

python benchmarks/reasons.py en:DEV.conllu es:DEV.conllu ...

A kind of evidence is taken away by giving both candidates the values of one pair drawn at random. That is not how the
reasons are found, and it uses only what the trees saw when resolving: contests in which both candidates got a vote.
"""

import sys
import time

import numpy as np
from tabulate import tabulate

from ubiu_proj.formats import read_corpus
from ubiu_proj.page.building import sections, whole_page
from ubiu_proj.reasons.explanation import Explainer
from ubiu_proj.reasons.weighing import Group, group_of
from ubiu_proj.resolve.loading import load_resolver

DRAWS = 8


def margins_cut(explainer: Explainer) -> tuple[float, float]:
    """The share of the summed margins that goes with the leading stated reason, and with another kind on average."""
    trees, evidence = explainer.resolver.model.trees.second_pass, explainer.resolution.analysis.pairs.evidence
    accounts = explainer.reasoner.accounts(list(explainer.resolution.chains.written))
    accounts = [own for own in accounts if own.stated and min(choice.pair for choice in own.choices[:2]) >= 0]
    winners, rivals = (evidence[[own.choices[side].pair for own in accounts]] for side in (0, 1))
    groups, rng = np.array([group_of(binner.feature) for binner in trees.binners]), np.random.default_rng(0)

    def margin_without(taken: np.ndarray) -> np.ndarray:
        drawn = evidence[rng.integers(len(evidence), size=len(winners))]
        won, lost = (trees.forests[0].scores(np.where(taken, drawn, own).T) for own in (winners, rivals))
        return won - lost

    whole, kinds = margin_without(groups < 0), [group for group in Group if group in groups]
    cut = np.array([np.mean([whole - margin_without(groups == kind) for _ in range(DRAWS)], 0) for kind in kinds])
    leads = np.array([[own.stated[0] == kind for own in accounts] for kind in kinds])
    return cut[leads].mean() / whole.mean(), cut[~leads].mean() / whole.mean()


def measure(lang: str, path: str) -> dict[str, str]:
    resolver, documents = load_resolver(None, lang), read_corpus([path])
    resolver.run(documents[:1])
    start = time.process_time()
    explainer = Explainer(resolver, resolver.run(documents))
    resolved = time.process_time()
    page = whole_page(sections(explainer))
    written = time.process_time()
    stated, other = margins_cut(explainer)
    return {
        "language": lang,
        "margin cut: stated reason": f"{stated:.0%}",
        "another": f"{other:.0%}",
        "bytes a word": f"{len(page.encode()) / sum(map(len, documents)):.0f}",
        "page time / resolving time": f"{(written - resolved) / (resolved - start):.1f}",
    }


if __name__ == "__main__":
    print(tabulate([measure(*argument.split(":", 1)) for argument in sys.argv[1:]], "keys", "github"))
