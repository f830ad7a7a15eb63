"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from midikg.model.options import PRECISION

if TYPE_CHECKING:
    from midikg.project import Project


LinkMethod = Annotated[str | None, Option(help="default, or paper: MIDI2vec's plain baseline.")]
LinkPrecision = Annotated[
    float | None,
    Option(
        "--precision",
        help=f"The least probability of an accepted link: the project's, or {PRECISION}.",
        min=0,
        max=1,
    ),
]
LinkFiles = Annotated[
    list[Path] | None,
    Option("--output", "-o", help="Accepted links: .sssom.tsv, .ttl or .rdf (Alignment)."),
]
Reference = Annotated[
    Path | None, Option(help="Print precision, recall and F1 against these links.")
]
Refresh = Annotated[bool, Option("--refresh", help="Forget cached answers and ask again.")]
Folder = Annotated[Path, Argument(metavar="PROJECT", help="The project folder.")]
File = Annotated[str, Argument(help="A path within the project, or a MIDI file on disk.")]
Labels = Annotated[
    list[Path] | None, Option("--labels", help="A table with a `path` column and known values.")
]
Catalogues = Annotated[
    list[str] | None,
    Option("--catalogue", help="A table, RDF, a dump, an endpoint, doremus or musicbrainz."),
]
Targets = Annotated[
    list[str] | None, Option("--target", help="A column to predict. Default: all that can be.")
]
Group = Annotated[
    str | None, Option(help="The column whose pieces stay in one fold. Default: work and artist.")
]
MethodName = Annotated[str, Option(help="default, paper, or a PyKEEN model such as TransE.")]
Precision = Annotated[
    float | None,
    Option(
        help=f"The share of asserted values that must be right: {PRECISION}, or as last given.",
    ),
]
Closed = Annotated[bool | None, Option(help="The labels name every class that occurs.")]
Evidence = Annotated[
    str | None,
    Option(metavar="all|music", help="music leaves out text, names, versions and related facts."),
]
Seed = Annotated[int, Option(help="Seeds every random choice.")]
Strict = Annotated[bool, Option("--strict", help="Refuse damaged files.")]
Encoding = Annotated[str | None, Option(help="The encoding of the text in the MIDI files.")]
Workers = Annotated[int | None, Option(min=1, help="Cores to use. Default: all.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do the per-file work on this Dask cluster.")
]
Layers = Annotated[
    list[str] | None, Option("--layer", help="A layer, or all. Default: the loaded ones.")
]
Base = Annotated[str | None, Option(metavar="IRI", help="Where the IRIs that we mint begin.")]
Title = Annotated[str | None, Option(help="The dataset's title.")]
Licence = Annotated[
    str | None, Option("--licence", "--license", help="Its licence: an IRI, or such as CC-BY-4.0.")
]
Publisher = Annotated[str | None, Option(help='Its publisher: a name, an IRI, or "Name <IRI>".')]
Doremus = Annotated[
    bool, Option("--doremus", help="Also state works and composers in the DOREMUS model.")
]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]


_LEARNING = {
    "group": Group,
    "method": MethodName,
    "precision": Precision,
    "closed": Closed,
    "evidence": Evidence,
    "seed": Seed,
}
Command = TypeVar("Command", bound=Callable[..., Any])


def with_learning_options(command: Command) -> Command:
    """Offer every learning option on a command that takes them as `**learning`."""
    signature, kind = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    *own, _ = signature.parameters.values()
    more = [inspect.Parameter(k, kind, default=None, annotation=v) for k, v in _LEARNING.items()]
    command.__signature__ = signature.replace(parameters=[*own, *more])  # type: ignore[attr-defined]
    command.__annotations__ |= _LEARNING
    return command


_ENCODINGS = {
    "table_encoding": Annotated[
        str | None, Option(help="The encoding of CSV and TSV files that are not Unicode.")
    ],
    "zip_encoding": Annotated[
        str | None, Option(help="The encoding of names in zip files that are not Unicode.")
    ],
}


def with_encoding_options(*names: str) -> Callable[[Command], Command]:
    """Offer --table-encoding, --zip-encoding or both, which hold for all that a command reads."""

    def decorate(command: Any) -> Any:
        @wraps(command)
        def run(**given: Any) -> None:
            from midikg.io.encodings import assume_encoding

            tables, zips = (given.pop(name, None) for name in _ENCODINGS)
            with assume_encoding(tables=tables, zip_names=zips):
                command(**given)

        signature, kind = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
        added = {name: _ENCODINGS[name] for name in names}
        more = [inspect.Parameter(k, kind, default=None, annotation=v) for k, v in added.items()]
        parameters = [*signature.parameters.values(), *more]
        run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = command.__annotations__ | added
        return run

    return decorate


def open_project(
    folder: Path, workers: int | None = None, scheduler: str | None = None
) -> "Project":
    from midikg.project import Project

    return Project(folder, workers=workers, scheduler=scheduler)
