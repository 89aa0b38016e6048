"""sweep."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.parallel import Workers
from ubiu_proj.cli import options
from ubiu_proj.cli.scoring import signature

if TYPE_CHECKING:
    from ubiu_proj.configuration.settings import Config


@click.command()
@click.argument("corpora", metavar="CORPUS_DIR...", nargs=-1, required=True)
@options.config
@click.option("-k", metavar="1,3,5")
@click.option("--metric", metavar="O,M,J")
@click.option("--weighting", metavar="none,gr,ig")
@click.option("--voting", metavar="Z,ID")
@click.option("--vary", metavar="KEY=A,B", multiple=True, help="Any other setting, with the values to try.")
@click.option("--lang", "langs", metavar="L", multiple=True, help="One, or one a corpus. Default: the folder's name.")
@click.option("--folds", type=click.IntRange(2), metavar="N", help="Cross-validate on train, by document.")
@options.gold_mentions
@options.scoring
@options.engine
@options.workers
@options.output("A folder for results.json, results.csv, plot.png and best.toml.")
@options.as_json
def sweep(
    corpora: tuple[str, ...],
    config: "Config",
    vary: tuple[str, ...],
    langs: tuple[str, ...],
    folds: int | None,
    gold_mentions: bool,
    match: str,
    singletons: bool,
    engine: str,
    workers: Workers,
    output: str | None,
    as_json: bool,
    **named: str | None,
) -> None:
    """Rank a grid of settings by the final chains. Each corpus is a folder with train and dev.

    An interrupted sweep resumes when it is run again.
    """
    from ubiu_proj.sweep import grid, ranking
    from ubiu_proj.sweep.running import Sweep, run_sweep

    given = [f"learner.{key}={named[key]}" for key in ("k", "metric", "weighting", "voting") if named[key]]
    tried = grid.settings_of(config, grid.parse_axes([*given, *vary]) or grid.default_axes(config))
    plan = Sweep(grid.load_splits(corpora, langs, folds), engine, match, singletons, gold_mentions)
    rows = ranking.rank(tried, run_sweep(plan, tried, workers))
    signed = f"{signature(match, singletons)}|config:{config.name}|on:{f'{folds} folds' if folds else 'dev'}"
    click.echo(ranking.as_json(rows, signed) if as_json else ranking.as_table(rows, signed))
    if output:
        ranking.write_files(rows, signed, Path(output))


COMMANDS = [sweep]
