"""Run the speed benchmarks and write their tables into docs/benchmarks.md.

python -m benchmarks [SECTION...] [--project LAKH.kg]
"""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    build,
    commands,
    export,
    linking_speed,
    node2vec,
    reading,
    scale,
    server,
    validation,
)
from benchmarks.harness import corpora, speed_table

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def _built(project: Path) -> Path | None:
    return project if project.exists() else None


SECTIONS: dict[str, Callable[[Path, Path], str]] = {
    "build": lambda data, project: speed_table(build.measure(data, project)),
    "files": lambda data, _: speed_table(
        [*reading.measure(data), *export.measure(data), *validation.measure(data)]
    ),
    "node2vec": lambda data, _: speed_table(node2vec.measure(data)),
    "linking": lambda data, _: speed_table(linking_speed.measure(data)),
    "server": lambda data, project: speed_table(server.measure(data, _built(project))),
    "commands": lambda data, project: commands.table(data, _built(project)),
    "scale": lambda data, _: scale.table(data),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--project", type=Path, help="where `build` leaves lakh for the others")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.sections or SECTIONS:
            table = SECTIONS[name](corpora(), given.project or Path(scratch, "lakh.kg"))
            print(table, end="\n\n", flush=True)
            before, _, after = re.split(rf"<!-- /?{name} -->", PAGE.read_text("utf-8"))
            PAGE.write_text(f"{before}<!-- {name} -->\n{table}\n<!-- /{name} -->{after}", "utf-8")


if __name__ == "__main__":
    main()
