"""How well names are told apart and joined, against DOREMUS's artists and their DBpedia IRIs.

python -m benchmarks.people
"""

from collections import defaultdict
from itertools import combinations
from pathlib import Path

from benchmarks.harness import corpora, markdown
from midikg.io.tables import read_table
from midikg.kg.syntax import read_rdf
from midikg.text.identities import identities


def _bearers(folder: Path) -> dict[str, set[str]]:
    """Return the DBpedia IRIs of each name that has any."""
    same = defaultdict(set)
    for quad in read_rdf(folder / "dbpedia-sameas.nt", lenient=True):
        same[quad.subject.value].add(quad.object.value)
    bearers = defaultdict(set)
    for row in read_table(folder / "artist-names.tsv").rows:
        bearers[row["name"]] |= same[row["artist"]]
    return {name: iris for name, iris in bearers.items() if name and iris}


def _pairs(groups: dict[object, list[str]]) -> set[tuple[str, str]]:
    return {pair for names in groups.values() for pair in combinations(sorted(names), 2)}


def main() -> None:
    bearers = _bearers(corpora() / "linking/doremus-artists")
    names = list(bearers)
    ours, theirs = defaultdict(list), defaultdict(list)
    for name, identity in identities(names, names).items():
        ours[identity].append(name)
        for iri in bearers[name]:
            theirs[iri].append(name)
    joined, same = _pairs(ours), _pairs(theirs)
    row = len(names), len(same), len(joined & same), len(joined - same)
    print(markdown(["Names", "Pairs of one person", "Of those, joined", "Wrongly joined"], [row]))
    for pair in sorted(joined - same):
        print(*pair, sep=" = ")


if __name__ == "__main__":
    main()
