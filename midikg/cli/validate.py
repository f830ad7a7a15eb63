"""The ontology, and checking graphs against it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.display import warn
from midikg.cli.output import Format, FormatOption, print_json, print_rows, say
from midikg.cli.summaries import count

if TYPE_CHECKING:
    from midikg.steps.validating import Validation

app = typer.Typer()
_LONGEST_VALUE = 200


@app.command()
def validate(
    source: Annotated[
        Path, typer.Argument(metavar="PROJECT_OR_RDF", help="A project folder or an RDF file.")
    ],
    examples: Annotated[
        int, typer.Option(min=1, help="How many violations of each rule to list.")
    ] = 5,
    workers: a.Workers = None,
    form: FormatOption = Format.table,
) -> None:
    """Check a graph against the SHACL shapes. A fault exits with 1."""
    from midikg.steps import validating

    result = validating.validate(source, examples=examples, workers=workers)
    if form is Format.json:
        print_json({"conforms": result.conforms} | asdict(result))
    elif form is Format.csv:
        rows = ((r.shape, r.rule, v.node, v.value) for r in result.broken for v in r.examples)
        print_rows(("shape", "rule", "node", "value"), rows, form)
    else:
        _print_validation(result)
    if result.not_checked:
        warn(f"Not loaded, so not checked: {', '.join(result.not_checked)}.")
    if not result.conforms:
        raise typer.Exit(1)


def _print_validation(result: "Validation") -> None:
    for rule in result.broken:
        say(f"{rule.shape}: {rule.rule} ({rule.count:,})")
        for example in rule.examples:
            say(f"  {example.node}  {(example.value or '')[:_LONGEST_VALUE]}".rstrip())
        if more := rule.count - len(rule.examples):
            say(f"  and {more:,} more")
    violations = sum(rule.count for rule in result.broken)
    verdict = (
        "Valid: no violations"
        if result.conforms
        else f"Not valid: {count(violations, 'violation')}"
    )
    say(f"{verdict} in {count(result.triples, 'triple')}.")


@app.command()
def ontology(
    output: a.Output,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="Write the SHACL shapes instead.")
    ] = False,
) -> None:
    """Write the ontology. It can be .ttl, .owl, .nt, .jsonld, or a reference page in .md."""
    from midikg.steps.ontology_files import write_ontology

    write_ontology(output, shapes=shapes)
    say(f"Wrote the {'shapes' if shapes else 'ontology'} to {output}.")
