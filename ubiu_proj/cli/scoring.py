"""test and score."""

import json
from typing import TYPE_CHECKING, Any

import click

from ubiu_proj import __version__
from ubiu_proj.base.errors import UsageError
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.resolve.loading import Resolvers

_VERDICT = "second less first: {difference:+.2f} (95% interval {interval[0]:+.2f} to {interval[1]:+.2f}), p = {p:.3f}"


def signature(
    match: str, singletons: bool, gold_mentions: bool | None = None, parser: str | None = None, columns: str = "gold"
) -> str:
    """All that a score depends on. `gold_mentions` is None where it is not known how the response was made."""
    signed = f"ubiu:{__version__}|match:{match}|singletons:{'kept' if singletons else 'dropped'}|zeros:dependent"
    if gold_mentions is None:
        return signed
    return f"{signed}|mentions:{'gold' if gold_mentions else 'predicted'}|parser:{parser or 'given'}|columns:{columns}"


def _table(scores: dict[str, Any]) -> str:
    from tabulate import tabulate

    rows = [
        [name, *values.values()] if isinstance(values, dict) else [name, None, None, values]
        for name, values in scores.items()
    ]
    return tabulate(rows, ["metric", "recall", "precision", "F1"], floatfmt=".2f")


@click.command()
@click.argument("key")
@click.argument("response")
@click.argument("other", required=False)
@options.scoring
@options.as_json
def score(key: str, response: str, other: str | None, match: str, singletons: bool, as_json: bool) -> None:
    """Score a response against a key. With OTHER, compare two responses by a paired bootstrap."""
    from ubiu_proj.evaluation import scorer
    from ubiu_proj.formats import read_corpus

    truth = read_corpus([key], use="key")
    match = scorer.usable_match(truth, match)
    signed = signature(match, singletons)
    if other:
        from ubiu_proj.evaluation.bootstrap import RESAMPLES, paired_difference
        from ubiu_proj.evaluation.metrics import summarise

        responses = (read_corpus([path], use="response") for path in (response, other))
        counts = [scorer.document_counts(truth, documents, match, singletons) for documents in responses]
        (first, second), paired = map(summarise, counts), paired_difference(*counts)
        signed += f"|bootstrap:{RESAMPLES}"
        shown = f"{response}\n{_table(first)}\n\n{other}\n{_table(second)}\n\n{_VERDICT.format(**paired)}"
        click.echo(json.dumps({"first": first, "second": second, **paired}) if as_json else shown)
    else:
        scores = scorer.score(truth, read_corpus([response], use="response"), match, singletons)
        click.echo(json.dumps(scores) if as_json else _table(scores))
    click.echo(signed, err=as_json)


@click.command()
@click.argument("data")
@options.resolvers
@options.gold_mentions
@options.output("Write the predicted chains. A name that ends in .html gets a page with the differences from the key.")
@options.scoring
@click.option("--errors", is_flag=True, help="Add the error breakdown to the JSON.")
@options.columns
@options.engine
@options.as_json
def test(
    data: str,
    resolvers: "Resolvers",
    gold_mentions: bool,
    output: str | None,
    match: str,
    singletons: bool,
    errors: bool,
    columns: str,
    as_json: bool,
) -> None:
    """Score a model on annotated data, with the answers hidden."""
    from ubiu_proj.base.files import write_text
    from ubiu_proj.base.progress import progress
    from ubiu_proj.evaluation import scorer
    from ubiu_proj.evaluation.breakdown import error_breakdown
    from ubiu_proj.formats import WRITERS, output_format, read_corpus, write_documents
    from ubiu_proj.parsing.inputs import split_file

    key = read_corpus([split_file(data, "dev") or data], columns)
    format, match = output_format(output or "", key[0].format), scorer.usable_match(key, match)
    if format not in (*WRITERS, "html"):
        raise UsageError(f"test cannot write {format}; give -o a name that ends in .conllu or .html")
    resolver = resolvers.for_input(key[0])
    inputs = resolver.parsed(key)
    if output and format == "html":
        from ubiu_proj.page.building import sections, whole_page
        from ubiu_proj.reasons.explanation import Explainer

        resolution = resolver.run(inputs, gold_mentions)
        response = resolution.chains.documents
        differences = list(scorer.compare(key, response, match, singletons))
        write_text(output, whole_page(sections(Explainer(resolver, resolution), differences)))
    else:
        response = list(progress(resolver.resolve(inputs, gold_mentions), "resolving", len(key), "document"))
        if output:
            write_documents(response, output, format)
    scores = scorer.score(key, response, match, singletons)
    if gold_mentions:
        # Identification asks which mentions were found, so it must not depend on which of them were linked.
        scores["mentions"] = scorer.score(key, response, match, singletons=True)["mentions"]
    breakdown = error_breakdown(key, response, resolver.language, match, singletons) if errors or not as_json else {}
    signed = signature(match, singletons, gold_mentions, resolvers.parser, columns)
    if as_json:
        click.echo(json.dumps({**scores, "errors": breakdown} if errors else scores))
        click.echo(signed, err=True)
    else:
        from tabulate import tabulate

        by_type = tabulate([{"mention type": kind, **tally} for kind, tally in breakdown.items()], "keys")
        click.echo(f"{_table(scores)}\n\n{by_type}\n\n{signed}")


COMMANDS = [test, score]
