"""`midikg demo`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.output import print_rows, say
from midikg.cli.summaries import print_build

if TYPE_CHECKING:
    from midikg.demo.run import Guess

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path, typer.Argument(help="Where to leave the music, the labels and the project.")
    ] = Path("demo"),
    workers: a.Workers = None,
) -> None:
    """Run the whole job on 75 pieces from music21's corpus."""
    from midikg.demo.run import QUERY, run_demo

    result = run_demo(folder, workers)
    print_build(result.report, replaced=True)

    _heading("Links to the catalogue (the files in downloads/ have no labels)")
    print_rows(
        ("file", "work", "status", "score"),
        (
            (link.source_label, link.target_label, link.status, f"{link.score:.2f}")
            for link in result.project.links()
        ),
    )

    _heading("Predictions for every fifth piece, whose labels, name and text were withheld")
    _print_guesses(result.guesses)

    _heading("SPARQL, over stated, linked and asserted composers")
    print(QUERY)
    answer = result.project.query(QUERY)
    names = answer.vars or []
    print_rows(
        list(map(str, names)), ([row.get(name) for name in names] for row in answer.bindings)
    )

    _heading(f"All of it is in {folder}. Try next")
    project, query, turtle = (
        shlex.quote(str(folder / name)) for name in ("music.kg", "query.rq", "music.ttl")
    )
    say(f"  midikg serve {project}")
    say(f"  midikg query {project} {query}")
    say(f"  midikg export {project} -o {turtle}")
    for guess in result.guesses[:1]:
        say(f"  midikg explain {project} {guess.prediction.path}")


def _heading(text: str) -> None:
    say()
    say(f"{text}:")
    say()


def _print_guesses(guesses: Sequence["Guess"]) -> None:
    print_rows(
        ("file", "predicted composer", "confidence", "asserted", "truth"),
        (
            (
                guess.prediction.path,
                guess.prediction.value,
                f"{guess.prediction.confidence:.2f}",
                guess.prediction.asserted,
                f"{'right' if guess.right else 'WRONG'}: {guess.truth}",
            )
            for guess in guesses
            if guess.prediction.target == "composer"
        ),
    )
    say()
    for target in dict.fromkeys(guess.prediction.target for guess in guesses):
        made = [guess for guess in guesses if guess.prediction.target == target]
        asserted = [guess for guess in made if guess.prediction.asserted]
        score = f", of which {sum(guess.right for guess in asserted)} right" if asserted else ""
        say(
            f"{target.capitalize()}: {sum(guess.right for guess in made)} of {len(made)} right. "
            f"Asserted as plain triples: {len(asserted)}{score}."
        )
    say("The rest are suggestions, as a piece may belong to a class that no label names.")
    say("Most of these styles lie centuries apart, so expect less accuracy on a real collection.")
