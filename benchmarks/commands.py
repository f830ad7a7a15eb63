"""Every project command and its Python call, on 10 files and on 4,000."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.build import SMALL_QUERY, build_command
from benchmarks.harness import MIDIKG, corpora, markdown, run, seconds, settled_copy
from midikg import Project


def timings(folder: Path, catalogue: Path, scratch: Path) -> dict[str, tuple[float, float]]:
    """Return the seconds of each command, and of its call in a process that has its imports."""
    paths = list(Project(folder).collection().paths.values())
    one, turtle, model = paths[0][0], scratch / "out.ttl", scratch / "model"
    group = {"group": "artist_group"}
    works = {
        "info": ((), lambda p: p.info()),
        "predictions": ((), lambda p: p.predictions()),
        "query": ((SMALL_QUERY,), lambda p: p.query(SMALL_QUERY)),
        "export": (("-o", turtle), lambda p: p.export(turtle)),
        "similar": ((one,), lambda p: p.similar(one)),
        "explain": ((one,), lambda p: p.explain(one)),
        "save-model": (("-o", model), lambda p: p.save_model(model)),
        "link": ((catalogue,), lambda p: p.link(catalogue)),
        "remove": ((one,), lambda p: p.remove(one)),
        "embed": (("--seed", 1), lambda p: p.embed(seed=1)),
        # With another seed, or the stored model would do.
        "complete": (
            ("--target", "genre", "--group", "artist_group", "--seed", 1),
            lambda p: p.complete("genre", seed=1, **group),
        ),
        "evaluate": (
            ("--target", "genre", "--group", "artist_group"),
            lambda p: p.evaluate("genre", **group),
        ),
    }

    def copy() -> Path:
        shutil.rmtree(scratch / "copy.kg", ignore_errors=True)
        return settled_copy(folder, scratch / "copy.kg")

    results = {}
    for name, (arguments, call) in works.items():
        command_s = run(MIDIKG, name, copy(), *arguments).wall_s
        if len(paths) < 100:
            call(Project(copy()))
        project = Project(copy())
        results[name] = (command_s, seconds(lambda: call(project)))  # noqa: B023
    return results


def table(data: Path, lakh: Path | None = None) -> str:
    from midikg.io.tables import read_table

    with tempfile.TemporaryDirectory() as name:
        scratch, labels = Path(name), data / "lakh" / "labels.csv"
        known = [row["path"] for row in read_table(labels).rows if row["genre"]]
        for path in known[:: len(known) // 10][:10]:
            (scratch / "ten" / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(data / "lakh" / path, scratch / "ten" / path)
        run(*build_command(scratch / "ten.kg", scratch / "ten", labels))
        if lakh is None:
            run(*build_command(lakh := scratch / "lakh.kg", data / "lakh", labels))
        catalogue = data / "linking" / "musicbrainz-works" / "classical-works.tsv"
        small, large = (
            timings(folder, catalogue, scratch) for folder in (scratch / "ten.kg", lakh)
        )
    return markdown(
        ["Seconds", "Command, 10 files", "Python, 10 files", "Command, 4,000", "Python, 4,000"],
        [(f"`{name}`", *(f"{s:.2f}" for s in (*small[name], *large[name]))) for name in small],
    )


if __name__ == "__main__":
    print(table(corpora(), *map(Path, sys.argv[1:])))
