"""`midikg validate` beside pySHACL, with the same shapes on the same export of real files."""

import tempfile
import time
import warnings
from pathlib import Path

import pyshacl

from benchmarks.harness import Row, corpora, seconds, speed_table
from midikg import Project
from midikg.ontology.owl import SHAPES
from midikg.steps.validating import validate


def measure(data: Path) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        project, export = Project(Path(folder, "music.kg")), Path(folder, "music.nt")
        project.add(*sorted((data / "genre8").rglob("*.mid"))[:80])
        triples = sum(project.export(export).values())
        verdicts = []

        def ours() -> None:
            verdicts.append(validate(export, workers=1).conforms)

        def theirs() -> None:
            verdicts.append(pyshacl.validate(str(export), shacl_graph=str(SHAPES))[0])

        our_s, their_s = (seconds(work, clock=time.process_time) for work in (ours, theirs))
    if not all(verdicts):
        raise RuntimeError("the export is not valid")
    work = f"Validate an export of {triples:,} triples (CPU time)"
    return [Row(work, f"{our_s:.2f} s", f"pySHACL {their_s:.1f} s", f"{their_s / our_s:.0f}×")]


if __name__ == "__main__":
    print(speed_table(measure(corpora())))
