"""Scoring every setting. Features are extracted once, and one search serves every k, voting rule and linking."""

import hashlib
import json
import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from dataclasses import replace as replace_field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ubiu_proj import __version__
from ubiu_proj.base.columns import Array
from ubiu_proj.base.files import atomic_output, cache_folder
from ubiu_proj.base.parallel import Workers
from ubiu_proj.base.progress import progress
from ubiu_proj.configuration.settings import Config, Linking
from ubiu_proj.evaluation.scorer import document_counts
from ubiu_proj.formats import conllu
from ubiu_proj.linking.linker import untuned
from ubiu_proj.resolve.pipeline import Analysis
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.sweep.grid import Setting, Split
from ubiu_proj.training.fitting import Training, classify_all, finish, prepare, tunings

log = logging.getLogger(__name__)


@dataclass
class Sweep:
    splits: list[Split]
    engine: str = "native"
    match: str = "head"
    singletons: bool = False
    gold_mentions: bool = False
    #: The features of the latest task, which the next one usually shares.
    _prepared: dict[tuple[int, Config], tuple[Training, Resolver, Analysis]] = field(default_factory=dict)


_lock = threading.Lock()


def _before_the_search(config: Config) -> Config:
    """The configuration with all that one search serves reset."""
    return replace(config, learner=replace(config.learner, k=1, voting="Z"), linking=Linking())


def _before_the_memory(config: Config) -> Config:
    config = _before_the_search(config)
    metric = "euclidean" if config.learner.kind == "vectors" else "O"
    return replace(config, learner=replace(config.learner, metric=metric, weighting="gr", weights=(), timbl=""))


def _score(sweep: Sweep, task: tuple[int, list[Config]]) -> Array:
    number, configs = task
    split, key = sweep.splits[number], (number, _before_the_memory(configs[0]))
    with _lock:
        if key not in sweep._prepared:
            sweep._prepared.clear()
            training = prepare([(split.train, split.language)], key[1])
            resolver = Resolver(finish(training, key[1], untuned()), split.language, force=True)
            sweep._prepared[key] = training, resolver, resolver.analyse(split.test, sweep.gold_mentions)
        training, resolver, analysis = sweep._prepared[key]
    all_verdicts = classify_all(training, slice(None), analysis.pairs, configs, sweep.engine)
    counts = []
    for config, verdicts, tuning in zip(configs, all_verdicts, tunings(training, configs, sweep.engine), strict=True):
        tuned = resolver.with_model(replace_field(resolver.model, config=config, tuning=tuning))
        chains = tuned.link(split.test, analysis, verdicts).chains
        counts.append(document_counts(split.test, chains.documents, sweep.match, sweep.singletons))
    return np.array(counts)


def run_sweep(sweep: Sweep, settings: Sequence[Setting], workers: Workers) -> dict[str, Array]:
    """For each corpus, the scorer's counts by setting and document. Finished tasks outlive an interruption."""
    groups: dict[Config, dict[Config, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, setting in enumerate(settings):
        groups[_before_the_memory(setting.config)][_before_the_search(setting.config)].append(index)
    searches = [rows for group in groups.values() for rows in group.values()]
    tasks: dict[Path, tuple[int, list[Config]]] = {}
    files: list[list[Path]] = [[] for _ in sweep.splits]
    for number, split in enumerate(sweep.splits):
        data = _digest(
            [split.language.sources, *([conllu.write(d, 1) for d in part] for part in (split.train, split.test))]
        )
        for rows in searches:
            configs = [settings[row].config for row in rows]
            options = [sweep.engine, sweep.match, sweep.singletons, sweep.gold_mentions, [c.as_dict() for c in configs]]
            files[number].append(cache_folder("sweep") / f"{_digest([__version__, data, options])}.npy")
            tasks[files[number][-1]] = number, configs
    open_tasks = {path: task for path, task in tasks.items() if not path.exists()}
    if len(open_tasks) < len(tasks):
        log.info("resuming: %d of %d searches are done", len(tasks) - len(open_tasks), len(tasks))
    results = progress(workers.map(_score, sweep, open_tasks.values()), "sweep", len(open_tasks), "search")
    for counts, path in zip(results, open_tasks, strict=True):
        with atomic_output(path) as stream:
            np.save(stream, counts)
    restore = np.argsort(np.concatenate(searches))
    by_corpus = defaultdict(list)
    for split, paths in zip(sweep.splits, files, strict=True):
        by_corpus[split.corpus].append(np.concatenate([np.load(path) for path in paths])[restore])
    for path in tasks:
        path.unlink(missing_ok=True)
    return {corpus: np.concatenate(folds, 1) for corpus, folds in by_corpus.items()}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
