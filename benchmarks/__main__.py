"""Run the speed benchmarks and write their tables into docs/benchmarks.md.

python -m benchmarks [SECTION...] [--project LAKH.kg] [--peer-python PYTHON]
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


def _sections(data: Path, project: Path, peers: str) -> dict[str, Callable[[], str]]:
    def built() -> Path | None:
        return project if project.exists() else None

    return {
        "build": lambda: speed_table(build.measure(data, project)),
        "files": lambda: speed_table(
            [*reading.measure(data), *export.measure(data), *validation.measure(data)]
        ),
        "node2vec": lambda: node2vec.table(data, peers=peers),
        "linking": lambda: speed_table(linking_speed.measure(data)),
        "server": lambda: speed_table(server.measure(data, built())),
        "commands": lambda: commands.table(data, built()),
        "scale": lambda: scale.table(data),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="such as build or node2vec; default: all")
    parser.add_argument("--project", type=Path, help="where `build` leaves lakh for the others")
    parser.add_argument("--peer-python", default="", help="one with PecanPy and fastnode2vec")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sections = _sections(
            corpora(), given.project or Path(scratch, "lakh.kg"), given.peer_python
        )
        if unknown := set(given.sections) - set(sections):
            parser.error(f"no section {unknown.pop()}; there are {', '.join(sections)}")
        for name in given.sections or sections:
            table = sections[name]()
            print(table, end="\n\n", flush=True)
            before, _, after = re.split(rf"<!-- /?{name} -->", PAGE.read_text("utf-8"))
            PAGE.write_text(f"{before}<!-- {name} -->\n{table}\n<!-- /{name} -->{after}", "utf-8")


if __name__ == "__main__":
    main()
