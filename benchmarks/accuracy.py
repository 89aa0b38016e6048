"""Each configuration trained on a corpus and scored on its dev set, and xrenner's score beside ours."""

import json
import re
import subprocess
import time

import numpy as np
from common import CORPORA, HERE, WORK, Corpus, arguments, open_resolver, resolved, show

from ubiu_proj.configuration.loading import load_config
from ubiu_proj.evaluation.breakdown import RIGHT, judge
from ubiu_proj.evaluation.scorer import compare, score
from ubiu_proj.memory.interface import verdicts_from
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import Entity, Mention, sort_entities
from ubiu_proj.training.fitting import parsed_corpora, train


def calibration_error(key, response):
    """The mean gap between stated confidence and the share of right links, over ten bins, in points."""
    links = [(p.mention.confidence, verdict == RIGHT) for c in compare(key, response) for verdict, p in judge(c)]
    stated, right = np.array([link for link in links if link[0] is not None]).T
    return 100 * np.abs(np.bincount((stated * 9.999).astype(int), stated - right)).sum() / len(stated)


def measure(name, config, corpora):
    """en_litbank has no parse, and its published scores keep singletons."""
    corpus, bare, path = Corpus(corpora / name), name == "en_litbank", WORK / f"{name}.{config}.ubiu"
    seconds, parser = None, "spacy" if bare and config != "accurate" else None

    def read(split):
        return parsed_corpora([(corpus.read(split), corpus.language)], parser)[0][0]

    if not path.exists():
        documents, start = read("train"), time.process_time()
        save_model(train([(documents, corpus.language)], load_config(config)), path)
        seconds = time.process_time() - start
    key, resolver = read("dev"), open_resolver(load_model(path), name[:2])
    resolution = resolver.run(key)
    response, probability = resolution.chains.documents, resolution.analysis.pairs.probability
    row = [name, config, *(score(key, response, match, bare)["conll"] for match in ("head", "exact"))]
    if probability is None:
        return row
    alone = resolver.link(key, resolution.analysis, verdicts_from(probability)).chains.documents
    return [*row, score(key, alone, singletons=bare)["conll"], calibration_error(key, response), seconds]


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
    configs = ("ubiu2010", "default", "accurate")
    given = arguments(__doc__, (*CORPORA, "en_litbank", *configs), xrenner=True)
    header = ["corpus", "configuration", "head", "exact", "scorer alone", "calibration error", "training, CPU s"]
    for name in (part for part in given.parts if part not in configs):
        show("", header, [measure(name, config, given.corpora) for config in configs if config in given.parts])
    if given.xrenner:
        beside_xrenner(Corpus(given.corpora / "en_gum"), given.xrenner)
