"""The k-NN engine against TiMBL, the scorer against udapi, and the first run. All times are CPU seconds on one core."""

import resource
import statistics
import sys
import tempfile
import time
from itertools import product

import numpy as np
from common import HERE, UBIU, WORK, Corpus, arguments, one_core, show, timed

from ubiu_proj.configuration.learner import Options
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.tabbed import read_tabbed

#: TiMBL would need many minutes for all pairs, so it gets a random sample of them.
SAMPLE = 3000
#: What the official scorer does before it scores anything. It has no package, so this stands in, and flatters it.
OFFICIAL_READING = "import sys, scipy.optimize, udapi; [udapi.Document(path).coref_entities for path in sys.argv[1:]]"


def seconds(function, *values):
    start = time.process_time()
    return function(*values), time.process_time() - start


def process_seconds(*command, runs=1):
    """The least of so many runs."""
    spent = [sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])]
    for _ in range(runs):
        timed(list(command))
        spent.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
    return np.diff(spent).min()


def instance_files(corpus):
    files = [WORK / f"{corpus.folder.name}.{split}.instances" for split in ("train", "dev")]
    for split, path in zip(("train", "dev"), files, strict=True):
        language = corpus.language.code
        timed([*UBIU, "instances", corpus.path(split), "--lang", language, "--config", "ubiu2010", "-o", path])
    return files


def classify():
    train, dev = instance_files(gum)
    command = process_seconds(*UBIU, "classify", train, dev, "-o", WORK / "labels.jsonl", runs=3)
    build_engine("native", (queries := read_tabbed(dev))[:50_000], Options()).classify(queries[:10].columns)
    memory, reading = seconds(read_tabbed, train)
    sample = np.random.default_rng(0).choice(len(queries), SAMPLE, replace=False)
    native, native_building = seconds(build_engine, "native", memory, Options())
    ours, native_time = seconds(native.classify, queries.columns)
    timbl, timbl_building = seconds(build_engine, "timbl", memory, Options())
    theirs, timbl_time = seconds(timbl.classify, queries[sample].columns)
    agree = (ours.labels.codes[sample] == theirs.labels.codes) & (ours.votes[sample] == theirs.votes).all(1)
    timbl_all = timbl_time * len(queries) / SAMPLE
    rows = [
        ["classify all pairs", native_time, timbl_all],
        ["read the file and build the memory", reading + native_building, timbl_building],
        ["`ubiu classify`, whole process", command, timbl_building + timbl_all],
    ]
    title = f"{len(memory):,} stored, {len(queries):,} pairs; labels and votes agree on {agree.sum():,} of {SAMPLE:,}"
    show(title, ["", "native", "TiMBL", "ratio"], [[name, f"{a:.2f} s", f"{b:.0f} s", b / a] for name, a, b in rows])


def settings():
    """Each setting of the paper's grid by itself: building the memory, and classifying all pairs of dev."""
    memory, queries = map(read_tabbed, instance_files(Corpus(given.corpora / "es_ancora")))

    def cost(options, rows=slice(None)):
        return seconds(lambda: build_engine("native", memory, options).classify(queries[rows].columns))[1]

    cost(Options(9, weighting="none"), slice(10)), cost(Options(), slice(10))  # load the kernels
    grid = product((1, 5, 9), "OMJ", ("none", "gr", "ig"))
    costs = sorted(([*setting, cost(Options(*setting))] for setting in grid), key=lambda row: -row[-1])
    median = statistics.median(row[-1] for row in costs)
    title = f"es_ancora, {len(memory):,} stored, {len(queries):,} pairs; the median setting takes {median:.1f} s"
    show(title, ["k", "metric", "weighting", "s", "times the median"], [[*row, row[-1] / median] for row in costs])


def scoring():
    rows = []
    for corpus in (gum, Corpus(given.corpora / "es_ancora")):
        key, response = corpus.path("dev"), WORK / "response.conllu"
        timed([*UBIU, "resolve", key, "--lang", corpus.language.code, "-o", response])
        ours = process_seconds(*UBIU, "score", key, response, runs=3)
        theirs = process_seconds(sys.executable, "-c", OFFICIAL_READING, key, response, runs=3)
        rows.append([corpus.folder.name, f"{ours:.2f} s", f"{theirs:.2f} s", theirs / ours])
    show("Whole processes on dev", ["", "`ubiu score`", "udapi reading the two files", "ratio"], rows)


def first_run():
    command = [*UBIU, "resolve", HERE.parent / "examples" / "story.conllu", "--lang", "en"]
    with tempfile.TemporaryDirectory() as cache:
        first, second = (process_seconds("env", f"NUMBA_CACHE_DIR={cache}", *command) for _ in range(2))
    show("`ubiu resolve` on a short story", ["first run, s", "second run, s"], [[first, second]])


PARTS = {part.__name__: part for part in (classify, settings, scoring, first_run)}
given = arguments(__doc__, tuple(PARTS))
gum = Corpus(given.corpora / "en_gum")
one_core()
for name in given.parts:
    PARTS[name]()
