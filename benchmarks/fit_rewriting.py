"""Fit the confidence of edits, on openly licensed documents that the models have not seen.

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
from ubiu_proj.rewriting.evidence import PHRASES, PHRASES_BY_TREES, PRONOUNS
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE

SPARED = {"en_gum": "train.conllu", "es_ancora": "train.conllu", "de_gerdracor": "train.conllu"}
SPARED |= {"hu_korkor": "train.conllu", "en_litbank": "train.jsonl"}
#: Corpora of character spans, with how many documents of their `dev` are read.
SPANS = {"en_tne": 416, "en_craft": 3, "lv_fullstack": 237, "id_indocoref": 17}
#: The bundled tree models were trained on the spared documents, so they are judged on these alone.
UNSEEN_BY_TREES = {name: SPANS[name] for name in ("en_tne", "en_craft")}
#: Only these label every mention. In the others an edit of an unlabelled mention is not judged.
COMPLETE = ("en_gum", "es_ancora")
#: This one labels nearly every phrase that has a noun, so it needs no bias of its own.
ALL_NOUNS = "en_tne"
#: The mentions of one long chain are right or wrong together, so past this many they count for less each.
LONG_CHAIN = 10
#: Taken off the weights, as other genres and languages are harder than this material. For trees it is mostly news.
CAUTION = {
    PRONOUNS: {"bias": 0.2},
    PHRASES: {"bias": 0.1, "pointer": 0.2},
    PHRASES_BY_TREES: {"bias": 0.5, "description": 0.7},
}


def spared_material(corpora, spared, model):
    """By corpus: each document's key and findings."""
    for name, file in SPARED.items():
        golds = [gold for gold in read_corpus([corpora / name / file]) if gold.name in spared[name]]
        yield name, cases_of(f"{name}.spared", golds, model, held_out=True)


def span_material(corpora, counts, model):
    for name, count in counts.items():
        with gzip.open(corpora / name / "dev.jsonl.gz") as stream:
            records = list(map(json.loads, stream))[:count]
        texts, names = ([str(record[key]) for record in records] for key in ("text", "id"))
        found = findings_of(f"{name}.dev", texts, model, name[:2], names)
        golds = (with_chains(each.document, record["chains"]) for each, record in zip(found, records, strict=True))
        yield name, [(Key(gold, gold.offsets), each) for gold, each in zip(golds, found, strict=True)]


def is_in_sentence(found, proposal):
    """Such a phrase never gets an edit, as in "the island of Nias"."""
    return proposal.names[0] in found.surface.text[slice(*proposal.sentence)]


def judged(corpora):
    """By weight table: each proposal's corpus, chain, evidence and verdict."""
    rows = defaultdict(list)
    for name, cases in corpora:
        for number, (key, found) in enumerate(cases):
            key.is_partial = name not in COMPLETE
            for proposal, facts in found.with_evidence():
                table = evidence.table_for(proposal.kind)
                if table == PHRASES and is_in_sentence(found, proposal):
                    continue
                if (verdict := key.is_right(found, proposal)) is not None:
                    rows[table].append((name, (number, proposal.entity), facts, verdict))
    return rows


def counts_of(rows):
    sizes = Counter(row[:2] for row in rows)
    return [min(1, (LONG_CHAIN / sizes[row[:2]]) ** 0.5) for row in rows]


def fit(rows, table):
    """Corpora differ in which phrases they link, so each partial one gets a bias of its own, which is not stored."""
    vectors = DictVectorizer(sparse=False)
    biases = ({f"corpus {name}": table != PRONOUNS and name not in (*COMPLETE, ALL_NOUNS)} for name, *_ in rows)
    inputs = vectors.fit_transform([row[2] | bias for row, bias in zip(rows, biases, strict=True)])
    fitted = LogisticRegression(C=0.5, fit_intercept=False, max_iter=1000)
    fitted.fit(inputs, [row[3] for row in rows], counts_of(rows))
    weights = zip(vectors.feature_names_, fitted.coef_[0].tolist(), strict=True)
    stored = ((name, weight) for name, weight in weights if not name.startswith("corpus "))
    return {name: round(weight - CAUTION[table].get(name, 0), 3) for name, weight in stored}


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
    spared = spared_material(options.corpora, json.loads(options.spared.read_text()), options.model)
    rows = judged([*spared, *span_material(options.corpora, SPANS, options.model)])
    rows[PHRASES_BY_TREES] = judged(span_material(options.corpora, UNSEEN_BY_TREES, "fast"))[PHRASES]
    tables = {table: fit(cases, table) for table, cases in rows.items()}
    header = ["corpus", "cases", "sure", "their mean confidence, %", "right, %"]
    for table, weights in tables.items():
        show(table, header, calibration(rows[table], weights))
    evidence.WEIGHTS.write_text(f"# Written by benchmarks/fit_rewriting.py.\n\n{tomli_w.dumps(tables)}")


if __name__ == "__main__":
    main()
