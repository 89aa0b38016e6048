"""instances and classify: the engines on TiMBL's own files."""

import json
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.files import atomic_output
from ubiu_proj.base.heap import ask_for_large_pages
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.configuration.settings import Config


@click.command()
@click.argument("data")
@click.option("--lang", metavar="L", required=True, help=options.LANGUAGE)
@options.config
@click.option("-m", "--model", metavar="MODEL", help="Write the pairs that this model would classify.")
@options.columns
@options.output("The instances.", required=True)
def instances(data: str, lang: str, config: "Config", model: str | None, columns: str, output: str) -> None:
    """Write the training instances of DATA. They are in TiMBL's Tabbed format, with the class last."""
    from ubiu_proj.memory.instances import tabbed_lines
    from ubiu_proj.parsing.inputs import annotated_corpora
    from ubiu_proj.resolve.loading import load_resolver
    from ubiu_proj.training.fitting import parsed_corpora, prepare
    from ubiu_proj.training.learning import labelled_instances

    corpora = parsed_corpora(annotated_corpora([data], [lang], columns), None)
    if model:
        found = labelled_instances(load_resolver(model, lang), corpora[0][0])
    else:
        found = prepare(corpora, config).instances
    with atomic_output(output) as stream:
        stream.writelines(f"{line}\n".encode() for line in tabbed_lines([*found.columns, found.labels]))


@click.command()
@click.argument("train")
@click.argument("test")
@click.option("-k", type=int, default=3, show_default=True, help="How many nearest distances vote.")
@click.option("--metric", default="O", show_default=True, help="O, M, J or N, or a mix such as O:N3,5-7:I2.")
@click.option("--weighting", default="gr", show_default=True, help="none, gr, ig or x2.")
@click.option("--voting", default="Z", show_default=True, help="Z, ID, IL or ED:a[:b].")
@click.option("--timbl", metavar="OPTIONS", default="", help="Further options for --engine timbl, such as '-a1 +D'.")
@options.engine
@options.output("A JSON object a line.", required=True)
def classify(
    train: str, test: str, k: int, metric: str, weighting: str, voting: str, timbl: str, engine: str, output: str
) -> None:
    """Classify the instances of TEST by those of TRAIN. Both are in TiMBL's Tabbed format."""
    from ubiu_proj.base.columns import distinct, distinct_rows
    from ubiu_proj.configuration.learner import Options
    from ubiu_proj.memory.engines import build_engine
    from ubiu_proj.memory.tabbed import read_tabbed

    ask_for_large_pages()
    settings, memory = Options(k, metric, weighting, voting, timbl=timbl), read_tabbed(train)
    queries = read_tabbed(test, len(memory.columns) + 1)
    verdicts = build_engine(engine, memory, settings).classify(queries.columns)
    names = [json.dumps(name, ensure_ascii=False) for name in verdicts.labels.names]

    def line(label: int, distance: float, *votes: float) -> bytes:
        tally = ", ".join([f"{name}: {vote}" for name, vote in zip(names, votes, strict=True) if vote])
        return f'{{"label": {names[label]}, "votes": {{{tally}}}, "distance": {distance}}}\n'.encode()

    columns = (verdicts.labels.codes, verdicts.distance, *verdicts.votes.T)
    which, rows = distinct_rows((distinct(column)[1] for column in columns), len(queries))
    lines = list(map(line, *(column[rows].tolist() for column in columns)))
    with atomic_output(output) as stream:
        stream.writelines(map(lines.__getitem__, which.tolist()))


COMMANDS = [instances, classify]
