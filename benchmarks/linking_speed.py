"""Link discovery as whole commands: `python -m benchmarks.linking_speed [NUMBER_OF_RECORDS]`.

The large task is generated. Its catalogue is in English, its titles are in five languages, half of
them lack their catalogue number, and a tenth are of works that the catalogue does not hold.
"""

import csv
import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MIDIKG, Row, corpora, run, speed_table

WORKS_PER_COMPOSER = 500
# Each in English, French, German, Italian and Spanish.
FORMS = [
    "Symphony Symphonie Sinfonie Sinfonia Sinfonía",
    "Sonata Sonate Sonate Sonata Sonata",
    "Concerto Concerto Konzert Concerto Concierto",
    "Quartet Quatuor Quartett Quartetto Cuarteto",
    "Prelude Prélude Präludium Preludio Preludio",
    "Waltz Valse Walzer Valzer Vals",
    "Mass Messe Messe Messa Misa",
    "Study Étude Etüde Studio Estudio",
]
NUMBER_SIGNS = ["no.", "n°", "Nr.", "n.", "n.º"]
MODES = ["major majeur Dur maggiore mayor", "minor mineur Moll minore menor"]
NOTES = ["C do C do do", "D ré D re re", "E mi E mi mi", "F fa F fa fa", "G sol G sol sol"]
NOTES += ["A la A la la", "B si H si si"]
SYLLABLES = [start + vowel for start in [*"bdfglmnprtvz", "br", "gr", "tr"] for vowel in "aeiou"]


def _word(chance: random.Random) -> str:
    return "".join(chance.choices(SYLLABLES, k=chance.randint(3, 4))).title()


def _title(work: int, language: int, *, with_code: bool) -> str:
    """Spell out a work, which is wholly determined by its number."""
    chance, place = random.Random(work), work % WORKS_PER_COMPOSER
    code = f", Op. {place + 1}" if with_code else ""
    if place % 3 == 0:
        return " ".join(_word(chance) for _ in range(chance.randint(1, 4))) + code
    form, note, mode = (
        words.split()[language]
        for words in (FORMS[place % len(FORMS)], chance.choice(NOTES), chance.choice(MODES))
    )
    key = (
        f"{note}-{mode}"
        if language == 2
        else f"{'en' if language in (1, 4) else 'in'} {note} {mode}"
    )
    return f"{form} {NUMBER_SIGNS[language]} {place // len(FORMS) + 1} {key}{code}"


def generate(folder: Path, records: int) -> tuple[Path, Path]:
    """Write a catalogue of this many records, and a tenth as many titles with their answers."""
    chance = random.Random(0)
    works = records * 10 // 9
    names = [(_word(chance), _word(chance)) for _ in range(works // WORKS_PER_COMPOSER + 1)]
    listed = set(chance.sample(range(works), records))
    titles, catalogue = folder / "titles.csv", folder / "catalogue.csv"
    with catalogue.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream)
        table.writerow(["id", "title", "composer"])
        for work in sorted(listed):
            given, surname = names[work // WORKS_PER_COMPOSER]
            table.writerow([work, _title(work, 0, with_code=True), f"{surname}, {given}"])
    with titles.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream)
        table.writerow(["title", "composer", "target"])
        for work in chance.sample(range(works), records // 10):
            given, surname = names[work // WORKS_PER_COMPOSER]
            title = _title(work, chance.randrange(5), with_code=chance.random() < 0.5)
            name = chance.choice([f"{given} {surname}", f"{given[0]}. {surname}"])
            table.writerow([title, name, work if work in listed else ""])
    return titles, catalogue


def _f1(output: str) -> str:
    found = re.search(r"F1 ([\d.]+)", output)
    return f"F1 {float(found[1]):.3f}" if found else output


def measure(data: Path, records: int = 1_000_000) -> list[Row]:
    task = data / "linking/oaei/2017-HT"
    with tempfile.TemporaryDirectory() as folder:
        match = (MIDIKG, "match", "-o", Path(folder, "links.sssom.tsv"), "--reference")
        small = run(*match, task / "reference-full.rdf", task / "source.ttl", task / "target.ttl")
        titles, catalogue = generate(Path(folder), records)
        match = (MIDIKG, "match", "-o", Path(folder, "many.sssom.tsv"), "--reference")
        large = run(*match, titles, titles, catalogue)
    return [
        Row(
            "`match` on OAEI 2017-HT",
            f"{small.wall_s:.1f} s",
            "njuLink: 26 s, F1 0.955 (not run here)",
            _f1(small.output),
        ),
        Row(
            f"`match`, {records // 10:,} titles against {records:,} generated records",
            f"{large.wall_s:.0f} s ({large.cpu_s:.0f} CPU s), {large.peak_mb / 1000:.1f} GB",
            result=_f1(large.output),
        ),
    ]


if __name__ == "__main__":
    print(speed_table(measure(corpora(), *map(int, sys.argv[1:]))))
