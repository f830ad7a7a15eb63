"""Filling the report's template."""

from collections.abc import Mapping, Sequence
from typing import Any

from midikg.errors import require
from midikg.predict.metrics import CrossValidation
from midikg.predict.report.corpus import Corpus
from midikg.predict.report.figures import Point, confusion_matrix
from midikg.version import __version__

_CONFUSIONS = 12


def template() -> Any:
    jinja2 = require("jinja2", extra="plots")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "number": "{:,.0f}".format}
    return environment.get_template("page.html")


def render(
    evaluation: CrossValidation,
    *,
    project: str,
    target: str,
    method: str,
    corpus: Corpus,
    points: Mapping[str, Sequence[Point]],
) -> str:
    figures = evaluation.to_dict()
    confusions = [cell for cell in figures["confusion"] if cell["true"] != cell["predicted"]]
    return template().render(
        figures=figures,
        confusions=confusions[:_CONFUSIONS],
        matrix=confusion_matrix(evaluation),
        project=project,
        target=target,
        method=method,
        corpus=corpus,
        points=points,
        version=__version__,
    )
