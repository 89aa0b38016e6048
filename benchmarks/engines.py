"""The native engine against TiMBL on the UBIU instances of en_gum, and a sweep of 45 settings, on one core."""

import time

import numpy as np
from common import UBIU, WORK, Corpus, arguments, one_core, show, timed

from ubiu_proj.configuration.learner import Options
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.instances import read_tabbed

#: TiMBL would need many minutes for all pairs, so it gets a random sample of them.
SAMPLE = 3000


def seconds(function, *values):
    start = time.perf_counter()
    return function(*values), time.perf_counter() - start


given = arguments(__doc__)
one_core()
corpus, files = Corpus(given.corpora / "en_gum"), {split: WORK / f"{split}.instances" for split in ("train", "dev")}
for split, path in files.items():
    timed([*UBIU, "instances", corpus.path(split), "--lang", "en", "--config", "ubiu2010", "-o", path])
(memory, reading), queries = seconds(read_tabbed, files["train"]), read_tabbed(files["dev"])
sample = np.random.default_rng(0).choice(len(queries), SAMPLE, replace=False)
build_engine("native", memory[:1000], Options()).classify(queries[:10].columns)  # load the compiled kernels

native, native_building = seconds(build_engine, "native", memory, Options())
ours, native_time = seconds(native.classify, queries.columns)
timbl, timbl_building = seconds(build_engine, "timbl", memory, Options())
theirs, timbl_time = seconds(timbl.classify, queries[sample].columns)
agree = (ours.labels.codes[sample] == theirs.labels.codes) & (ours.votes[sample] == theirs.votes).all(1)
timbl_all = timbl_time * len(queries) / SAMPLE
command, _ = timed([*UBIU, "classify", files["train"], files["dev"], "-o", WORK / "labels.jsonl"])
grid = ["-k", "1,3,5,7,9", "--metric", "O,M,J", "--weighting", "none,gr,ig"]
sweep, _ = timed([*UBIU, "sweep", corpus.folder, "--config", "ubiu2010", *grid])
rows = [
    ["classify all pairs", native_time, timbl_all],
    ["build the memory", native_building, timbl_building],
    ["read the file and build", reading + native_building, timbl_building],
    ["`ubiu classify`, whole process", command, timbl_building + timbl_all],
    ["sweep of 45 settings, against one", sweep, timbl_all],
]
title = f"{len(memory):,} stored, {len(queries):,} pairs; labels and votes agree on {agree.sum():,} of {SAMPLE:,}"
show(title, ["", "native, s", "TiMBL, s", "ratio"], [[name, f"{a:.2f} s", f"{b:.0f} s", b / a] for name, a, b in rows])
