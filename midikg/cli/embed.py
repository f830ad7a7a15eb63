"""`embed` and `compare`: vectors for a project or for any graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from midikg.cli import arguments as a
from midikg.cli.output import Format, FormatOption, print_rows, say
from midikg.errors import InputError
from midikg.model.methods import DEFAULT_METHOD, method_named

if TYPE_CHECKING:
    from midikg.embed.settings import FactorSettings, LinkSettings, Settings
    from midikg.embed.sources import Embedding
    from midikg.project import Project

app = typer.Typer()

_VARIANTS = "all, notes, programs, tempo, time-signature, first-300 or no-drums"
_NODE2VEC = "node2vec"


@app.command()
def embed(
    source: Annotated[
        Path, Argument(help="A project, an RDF file, an .edgelist file or a folder of them.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write the vectors: .kv, .txt, .vec, .bin or .parquet."),
    ] = None,
    edges: Annotated[
        Path | None, Option(help="Write a project's graph as the paper's edge list.")
    ] = None,
    matrix: Annotated[
        Path | None, Option(help="Write a project's sparse piece-by-node matrix, as .npz.")
    ] = None,
    method: Annotated[
        str, Option(help="default, node2vec, paper, or a PyKEEN model such as TransE.")
    ] = DEFAULT_METHOD,
    variant: Annotated[str | None, Option(help=f"The paper's graph: {_VARIANTS}.")] = None,
    include: Annotated[
        list[str] | None, Option(metavar="PREDICATE", help="Keep only these RDF predicates.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PREDICATE", help="Leave out these RDF predicates.")
    ] = None,
    dimensions: Annotated[int | None, Option(help="The length of a vector.")] = None,
    walks: Annotated[int | None, Option(help="Walks from each start.")] = None,
    walk_length: Annotated[int | None, Option(help="Nodes in a walk.")] = None,
    window: Annotated[int | None, Option(help="How far a context reaches.")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the walks or triples.")] = None,
    negatives: Annotated[int | None, Option(help="False examples for each true one.")] = None,
    p: Annotated[float | None, Option("--p", help="Below 1, walks turn back more.")] = None,
    q: Annotated[float | None, Option("--q", help="Below 1, walks go further out.")] = None,
    learning_rate: Annotated[float | None, Option(help="The first step size.")] = None,
    seed: a.Seed = 0,
    workers: a.Workers = None,
) -> None:
    """Train vectors for a project, or for any RDF or edge list."""
    from midikg.embed.vectors import check_output
    from midikg.io.outputs import check_outputs
    from midikg.storage.outputs import check_project_outputs

    given = {
        "dimensions": dimensions,
        "walks": walks,
        "walk_length": walk_length,
        "window": window,
        "epochs": epochs,
        "negatives": negatives,
        "p": p,
        "q": q,
        "learning_rate": learning_rate,
    }
    method = method_named(method, _NODE2VEC)
    changes = {name: value for name, value in given.items() if value is not None}
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if output:
        check_output(output)
    is_project = (source / "midikg.json").exists()
    if variant and not (method == "paper" or (edges and not output)):
        raise InputError("variants are ablations of the paper's method; add --method paper")
    if is_project and (include or exclude):
        raise InputError("--include and --exclude are for RDF files; export the project first")
    if not is_project and (edges or matrix or variant):
        raise InputError(f"--edges, --matrix and --variant are for projects, and {source} is none")
    is_stored = is_project and method in (DEFAULT_METHOD, _NODE2VEC)
    if not (output or edges or matrix or is_stored):
        raise InputError("only a project's default vectors are stored; name a file with -o")
    settings, project = _settings(method, changes, is_project), a.open_project(source, workers)
    if is_project:
        check_project_outputs(project.collection(), [output, edges, matrix])
    else:
        check_outputs([output], [source])

    if matrix:
        _write_matrix(project, matrix)
    if edges:
        say(f"Wrote {project.write_edge_list(edges, variant=variant):,} edges to {edges}.")
    if (edges or matrix) and not output:
        return
    from midikg.embed import sources
    from midikg.embed.settings import FactorSettings, LinkSettings
    from midikg.io.workers import at_most

    if isinstance(settings, FactorSettings) or (
        is_stored and not isinstance(settings, LinkSettings)
    ):
        project.embed(settings, seed=seed)
        made = sources.Embedding(project.vectors())
    elif not is_project:
        with at_most(workers):
            made = sources.embed(
                source,
                settings,
                include=include or (),
                exclude=exclude or (),
                seed=seed,
                workers=workers,
            )
    else:
        made = project.embed_with(settings, variant=variant, seed=seed)
    _deliver(made, output)


def _settings(
    method: str, changes: dict[str, Any], is_project: bool
) -> "Settings | FactorSettings | LinkSettings":
    from dataclasses import asdict, replace

    from midikg.embed.settings import FactorSettings, LinkSettings, Settings
    from midikg.predict.embedding import WALK_SETTINGS
    from midikg.predict.paper.embedding import PAPER_SETTINGS

    if is_project and method == DEFAULT_METHOD and changes.keys() <= {"dimensions"}:
        return FactorSettings(**changes)
    walks = WALK_SETTINGS if is_project else Settings()
    own = {DEFAULT_METHOD: walks, _NODE2VEC: walks, "paper": PAPER_SETTINGS}
    base = own.get(method) or LinkSettings(method)
    for name in sorted(changes.keys() - asdict(base).keys()):
        raise InputError(f"--{name.replace('_', '-')} is for node2vec, not for {method}")
    return replace(base, **changes)


def _write_matrix(project: "Project", path: Path) -> None:
    from midikg.steps.matrix import check_matrix_name

    check_matrix_name(path)
    made = project.matrix()
    made.write(path)
    say(f"Wrote a matrix of {len(made.pieces):,} pieces and {len(made.nodes):,} nodes to {path}.")


def _deliver(made: "Embedding", output: Path | None) -> None:
    if output:
        made.vectors.write(output)
    count, dimensions = made.vectors.values.shape
    where = f"wrote them to {output}" if output else "stored them in the project"
    say(f"Made {count:,} vectors of {dimensions} dimensions, and {where}.")
    if made.ranks:
        say(str(made.ranks))


@app.command()
def compare(
    folder: a.Folder,
    first: Annotated[str, Argument(help=f"A variant of the paper's graph: {_VARIANTS}.")],
    second: Annotated[str, Argument(help="Another.")],
    target: Annotated[str, Option(help="The column to predict.")],
    group: a.Group = None,
    seed: a.Seed = 0,
    workers: a.Workers = None,
    form: FormatOption = Format.table,
) -> None:
    """Compare two variants of the paper's method, by its t-test."""
    project = a.open_project(folder, workers)
    found = project.compare(first, second, target=target, group=group, seed=seed)
    print_rows(
        ["first", "first_accuracy", "second", "second_accuracy", "t", "p_value"],
        [[first, found.first, second, found.second, found.t, found.p_value]],
        form,
    )
