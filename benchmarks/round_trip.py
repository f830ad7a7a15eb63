"""Every corpus file: back from its events, back from RDF, and its note count beside mido's.

Parsing RDF is the slow part, so by default it covers odd-midi, every file with a warning or an
unusual encoding, and a seeded sample of the rest. --all covers every file.
"""

import argparse
import io
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import mido

from benchmarks.harness import corpora, markdown
from midikg.convert import to_midi_bytes
from midikg.errors import InputError
from midikg.mappings.events.triples import event_triples, turtle_preamble
from midikg.midi.notation import MIDI_SUFFIXES
from midikg.midi.score import Score, read
from midikg.midi.writer import encode

COLUMNS = (
    *("Files", "Read", "With warnings", "Identical from events", "Sent through RDF"),
    *("Identical from RDF", "mido reads", "Same note count"),
)


def midi_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in MIDI_SUFFIXES)


def mido_note_count(data: bytes) -> int | None:
    try:
        tracks = mido.MidiFile(file=io.BytesIO(data)).tracks
    except Exception:
        return None
    return sum(m.type == "note_on" and m.velocity > 0 for track in tracks for m in track)


def survives_rdf(score: Score) -> bool:
    """Write Turtle, parse it with Oxigraph, and rebuild the file."""
    turtle = turtle_preamble() + b"".join(event_triples(score, turtle=True))
    return to_midi_bytes(turtle) == score.data


def is_unusual(score: Score) -> bool:
    file = score.file
    framing = (
        file.wrapper or file.header_tail or (file.tracks["following"] > file.tracks["end"]).any()
    )
    padding = file.events["delta_width"].any() or file.events["length_width"].any()
    return bool(score.warnings or framing or padding)


@dataclass
class Survey:
    share: float
    mido_counts: dict[str, int | None]
    rdf_results: dict[str, bool] = field(default_factory=dict)
    warnings: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    def check(self, path: Path, name: str) -> tuple[bool, ...]:
        """Return a value for each of COLUMNS."""
        try:
            score = read(path.read_bytes())
        except InputError as error:
            self.remarks.append(f"{name}: refused: {error}")
            return True, *[False] * (len(COLUMNS) - 1)
        names = [warning.name for warning in score.warnings]
        self.warnings.update(names)
        from_events = encode(score.file) == score.data

        is_drawn = random.Random(score.md5).random() < self.share
        is_sent = is_drawn or is_unusual(score) or name.startswith("odd-midi")
        if is_sent and score.md5 not in self.rdf_results:
            self.rdf_results[score.md5] = survives_rdf(score)
        from_rdf = is_sent and self.rdf_results[score.md5]
        if not from_events or from_rdf != is_sent:
            self.remarks.append(f"{name}: NOT IDENTICAL")

        if score.md5 not in self.mido_counts:
            self.mido_counts[score.md5] = mido_note_count(score.data)
        theirs, ours = self.mido_counts[score.md5], len(score.notes)
        if theirs not in (None, ours):
            self.remarks.append(f"{name}: {ours} notes, mido {theirs}; {', '.join(names)}")
        mido_columns = theirs is not None, theirs == ours
        return True, True, bool(names), from_events, is_sent, from_rdf, *mido_columns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="send every file through RDF")
    parser.add_argument("--share", type=float, default=0.05, help="of ordinary files, otherwise")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps mido's counts by MD5")
    options, data = parser.parse_args(), corpora()
    known = (
        json.loads(options.cache.read_text()) if options.cache and options.cache.exists() else {}
    )
    survey = Survey(1.0 if options.all else options.share, known)

    totals = {}
    for folder in sorted(data.iterdir()):
        checks = [survey.check(p, p.relative_to(data).as_posix()) for p in midi_paths(folder)]
        if checks:
            totals[folder.name] = [sum(column) for column in zip(*checks, strict=True)]
    totals["All"] = [sum(column) for column in zip(*totals.values(), strict=True)]
    if options.cache:
        options.cache.write_text(json.dumps(survey.mido_counts))

    rows = ([name, *(f"{count:,}" for count in counts)] for name, counts in totals.items())
    print(markdown(("Corpus", *COLUMNS), rows), end="\n\n")
    print(markdown(("Warning", "Files"), survey.warnings.most_common()), end="\n\n")
    print("\n".join(survey.remarks))
    if any(remark.endswith("NOT IDENTICAL") for remark in survey.remarks):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
