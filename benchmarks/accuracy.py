"""Both configurations on every corpus's dev set, the ablation of the default, and xrenner's score beside ours."""

import json
import re
import subprocess
from dataclasses import replace

import numpy as np
from common import CORPORA, HERE, WORK, Corpus, arguments, conll, resolved, show

from ubiu_proj.configuration.loading import load_config
from ubiu_proj.evaluation.breakdown import RIGHT, judge
from ubiu_proj.evaluation.scorer import compare, score
from ubiu_proj.linking.linker import Linker
from ubiu_proj.memory.interface import instance_columns, verdicts_from
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.model_file import save_model
from ubiu_proj.text.document import Entity, Mention, sort_entities
from ubiu_proj.training.fitting import finish, prepare, tunings
from ubiu_proj.training.tuning import tune

PLAIN_FEATURES = [
    *("anaphor.kind", "antecedent.kind", "anaphor.nominative", "antecedent.nominative", "both.definiteness", "syntax"),
    *("speech", "speaker_named", "sentences_apart", "agreeing_rank", "lemma_rank", "same.lemma", "same.content"),
    *("same.number", "same.gender", "same.person", "modifier_overlap", "name_overlap", "antecedent.function"),
]


def helper_verdicts(pairs):
    return verdicts_from(pairs.learned["helper_chance"])


def calibration_error(key, response):
    """The mean gap between stated confidence and the share of right links, over ten bins, in points."""
    links = [(p.mention.confidence, verdict == RIGHT) for c in compare(key, response) for verdict, p in judge(c)]
    stated, right = np.array([link for link in links if link[0] is not None]).T
    return 100 * np.abs(np.bincount((stated * 9.999).astype(int), stated - right)).sum() / len(stated)


def measure(corpus):
    language, key, config = corpus.language, corpus.read("dev"), load_config("default")
    training = prepare([(corpus.read("train"), language)], config)
    model = finish(training, config, tunings(training, [config], "native")[0])
    save_model(model, WORK / f"{corpus.folder.name}.default.ubiu")
    responses = [resolved(own, language, key) for own in (corpus.model("ubiu2010"), model)]
    row = [score(key, response, match)["conll"] for response in responses for match in ("head", "exact")]

    settings = {"learner.features": PLAIN_FEATURES, "metric": "M", "weighting": "gr", "k": 25, "voting": "IL"}
    plain, pairs = config.with_values(settings), training.analysis.pairs
    bare = replace(
        training, instances=replace(training.instances, columns=instance_columns(pairs[training.stored], plain))
    )
    row.append(conll(finish(bare, plain, tunings(bare, [plain], "native")[0]), language, key))

    resolver = Resolver(model, language)
    analysis, _ = resolver.analyse(key)
    tuning = tune(pairs, helper_verdicts(pairs), training.annotation, config.linking)
    links = Linker(analysis.pairs, helper_verdicts(analysis.pairs), config.linking).link(tuning)
    return [
        *row,
        score(key, resolver.chains(analysis, links, None).documents)["conll"],
        calibration_error(key, responses[1]),
    ]


def xrenner_chains(document, brackets):
    """Heads come from the tree, as they do in the key."""
    cells = [line.split("\t")[-1] for line in brackets.split("\n") if "\t" in line]
    chains, starts = {}, {}
    for node, cell in zip(document.overt_nodes(), cells, strict=True):
        for opens, label, closes in re.findall(r"(\(?)(\d+)(\)?)", cell):
            if opens:
                starts.setdefault(label, []).append(node)
            if closes:
                words = tuple(range(starts[label].pop(), node + 1))
                chains.setdefault(label, []).append(Mention(words, document.head_of(words)))
    return document.with_entities(sort_entities(map(Entity, chains.values())))


def beside_xrenner(corpus, python):
    subprocess.run([python, HERE / "run_xrenner.py", corpus.path("dev"), WORK / "xrenner.jsonl"], check=True)
    outputs = map(json.loads, (WORK / "xrenner.jsonl").read_text("utf-8").split("\n")[:-1])
    done = [(document, output) for document, output in zip(corpus.read("dev"), outputs, strict=True) if output]
    key = [document for document, _ in done]
    systems = {"xrenner, rules only": [xrenner_chains(*pair) for pair in done]}
    systems |= {config: resolved(corpus.model(config), corpus.language, key) for config in ("ubiu2010", "default")}
    rows = [
        [name, *(score(key, response, m)["conll"] for m in ("head", "exact"))] for name, response in systems.items()
    ]
    show(f"The {len(key)} documents of en_gum dev that xrenner can process", ["system", "head", "exact"], rows)


if __name__ == "__main__":
    given = arguments(__doc__, CORPORA, xrenner=True)
    header = [
        "corpus",
        "ubiu2010 head",
        "exact",
        "default head",
        "exact",
        "plain metric",
        "helper alone",
        "calibration error",
    ]
    show(
        "CoNLL F1", header, [[name, *measure(Corpus(given.corpora / name))] for name in given.parts if name in CORPORA]
    )
    if given.xrenner:
        beside_xrenner(Corpus(given.corpora / "en_gum"), given.xrenner)
