"""Fit the confidence of a model's edits, on openly licensed documents that the reader has not seen.

    python benchmarks/fit_rewriting.py CORPORA SPARED.json [-m MODEL]

SPARED.json names, for each corpus, the documents of `train` that were kept from the reader.
"""

import argparse
import gzip
import json
import logging
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import tomli_w
from common import WORK, show
from resolved import findings_of
from rewriting import cases_of
from rewriting_key import Key, with_chains
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ubiu_proj.formats import read_corpus
from ubiu_proj.rewriting import evidence
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE

SPARED = {"en_gum": "train.conllu", "es_ancora": "train.conllu", "de_gerdracor": "train.conllu"}
SPARED |= {"hu_korkor": "train.conllu", "en_litbank": "train.jsonl"}
#: Corpora of character spans, with how many documents of their `dev` are read.
SPANS = {"en_tne": 416, "en_craft": 3, "lv_fullstack": 237, "id_indocoref": 17}
#: Only these label every mention. In the others an edit of an unlabelled mention is not judged.
COMPLETE = ("en_gum", "es_ancora")
#: The mentions of one long chain are right or wrong together, so past this many they count for less each.
LONG_CHAIN = 10


def material(corpora, spared, model):
    """By corpus: each document's key and findings."""
    for name, file in SPARED.items():
        golds = [gold for gold in read_corpus([corpora / name / file]) if gold.name in spared[name]]
        yield name, cases_of(f"{name}.spared", golds, model, held_out=True)
    for name, count in SPANS.items():
        with gzip.open(corpora / name / "dev.jsonl.gz") as stream:
            records = list(map(json.loads, stream))[:count]
        texts, names = ([str(record[key]) for record in records] for key in ("text", "id"))
        found = findings_of(f"{name}.dev", texts, model, name[:2], names)
        golds = (with_chains(each.document, record["chains"]) for each, record in zip(found, records, strict=True))
        yield name, [(Key(gold, gold.offsets), each) for gold, each in zip(golds, found, strict=True)]


def judged(corpora):
    """By weight table: each proposal's corpus, chain, evidence and verdict."""
    rows = defaultdict(list)
    for name, cases in corpora:
        for number, (key, found) in enumerate(cases):
            key.is_partial = name not in COMPLETE
            for proposal, facts in found.with_evidence():
                if (verdict := key.is_right(found, proposal)) is not None:
                    rows[evidence.table_for(proposal.kind)].append((name, (number, proposal.entity), facts, verdict))
    return rows


def fit(rows):
    """Each partial corpus gets a bias of its own, for what it leaves out. Those biases are then dropped."""
    sizes, vectors = Counter(row[:2] for row in rows), DictVectorizer(sparse=False)
    inputs = vectors.fit_transform([facts | {f"corpus {name}": name not in COMPLETE} for name, _, facts, _ in rows])
    counts = [min(1, (LONG_CHAIN / sizes[row[:2]]) ** 0.5) for row in rows]
    fitted = LogisticRegression(C=0.5, fit_intercept=False, max_iter=1000).fit(inputs, [row[3] for row in rows], counts)
    weights = zip(vectors.feature_names_, fitted.coef_[0].tolist(), strict=True)
    return {name: round(weight, 3) for name, weight in weights if not name.startswith("corpus ")}


def calibration(rows, weights):
    for name in dict.fromkeys(row[0] for row in rows):
        outcomes = np.array([(evidence.confidence(row[2], weights), row[3]) for row in rows if row[0] == name])
        sure = outcomes[outcomes[:, 0] >= MIN_CONFIDENCE]
        yield [name, len(outcomes), len(sure), *(100 * sure.mean(0) if len(sure) else ())]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that holds en_gum and the other corpus folders")
    parser.add_argument("spared", type=Path)
    parser.add_argument("-m", "--model", default="accurate")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    WORK.mkdir(exist_ok=True)
    tables = {}
    for table, rows in judged(material(options.corpora, json.loads(options.spared.read_text()), options.model)).items():
        tables[table] = fit(rows)
        show(
            table, ["corpus", "cases", "sure", "their mean confidence, %", "right, %"], calibration(rows, tables[table])
        )
    evidence.WEIGHTS.write_text(f"# Written by benchmarks/fit_rewriting.py.\n\n{tomli_w.dumps(tables)}")


if __name__ == "__main__":
    main()
