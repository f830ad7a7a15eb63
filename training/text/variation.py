"""Rework labelled files, so that the tagger learns where values stand and not what they were."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmarks.text_tasks import is_reported_artist
from midikg.io.contacts import CONTACT
from midikg.text.lines import Kind, Line
from midikg.text.words import word_keys
from training.text.corpus import INITIALS, Example, Fragment, Row

_PHRASES = Path(__file__).with_name("phrases.txt").read_text("utf-8")
_, HEADINGS, CREDITS, OTHERS = map(str.splitlines, _PHRASES.split("\n\n"))
_SLOTS = INITIALS | {"b": "author"}
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_PLAIN = re.compile(r"[^\W\d_][\w .,'&-]{2,40}")


@dataclass(frozen=True)
class Pools:
    """Values to put in the place of others."""

    songs: list[str]
    works: list[str]
    sung: list[str]
    people: list[str]
    composers: list[str]  # the better known, the more often
    known: dict[str, list[str]]

    @classmethod
    def gather(cls, data: Path, examples: Sequence[Example]) -> "Pools":
        songs = _table(data / "tasks/song-catalogue.csv")
        songs = [song for song in songs if not is_reported_artist(song["artist"])]
        works = _table(data / "linking/musicbrainz-works/classical-works.tsv")
        people = _table(data / "linking/doremus-artists/artist-names.tsv")
        played = _table(data / "linking/doremus-works/concert-expressions.tsv")
        counts = Counter(work["composer_name"] for work in played)
        composers = [
            name
            for name, count in sorted(counts.items())
            if count > 1 and _PLAIN.fullmatch(name)
            for _ in range(round(count**0.6))
        ]
        known = {
            role: sorted({value for example in examples for value in example.values(role)})
            for role in INITIALS.values()
        }
        known["artist"] += sorted({song["artist"] for song in songs})
        lines = {line.strip(" ,.") for example in examples for line in example.lyrics.splitlines()}
        return cls(
            [song["title"].replace("_", ":") for song in songs],
            [work["title"] for work in works if len(work["title"]) < 50],
            sorted(filter(_PLAIN.fullmatch, lines)),
            [person["name"] for person in people if _PLAIN.fullmatch(person["name"])],
            composers,
            known,
        )

    def draw(self, role: str, chance: Random) -> str:
        if role in ("title", "work"):
            pools = [self.songs, self.works, self.sung, self.known["title"], self.known[role]]
            pool = chance.choices(pools, (9, 2, 2, 4, 3) if role == "title" else (5, 0, 0, 1, 4))[0]
            return chance.choice(pool).title() if pool is self.sung else chance.choice(pool)
        if role == "composer" and chance.random() < 0.4:
            *given, surname = chance.choice(self.composers).split()
            initials = "".join(f"{name[0]}." for name in given)
            return " ".join(
                [*chance.choices([given, [initials], []], (5, 2, 1))[0], surname]
            ).strip()
        known = self.known.get(role, self.known["sequencer"])
        if chance.random() < (0.85 if role == "artist" else 0.4):
            return chance.choice(known)
        given = chance.choice(self.known["sequencer"] if chance.random() < 0.5 else self.people)
        middle = f" {chance.choice('ABCDEJLMRW')}." * (chance.random() < 0.12)
        first = given[0] + "." if chance.random() < 0.1 else given.split()[0]
        return f"{first}{middle} {chance.choice(self.people).split()[-1]}"


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t" if path.suffix == ".tsv" else ","))


def varied(rows: Sequence[Row], pools: Pools, chance: Random) -> list[Row]:
    """Return a file with other values, fewer lines, and perhaps made-up ones."""
    rows = [row for row in rows if _has_value(row) or not row.line.plays or chance.random() < 0.7]
    if chance.random() < 0.75:
        rows = _swapped(rows, pools, chance)
    rows = [_moved(_with_another_calling(row, rows, pools, chance), chance) for row in rows]
    roles = {fragment.role for row in rows for fragment in row.fragments}
    place = chance.choice([0, len(rows), len(rows), min(1, len(rows))])
    if chance.random() < (0.2 if len(roles) > 1 else 0.6):
        phrases = chance.choices(CREDITS, k=chance.randint(0, 3))
        phrases += chance.choices(OTHERS, k=chance.randint(0, 2))
        chance.shuffle(phrases)
        if "title" not in roles and chance.random() < 0.6:
            phrases.insert(0, chance.choice(HEADINGS))
        if place == 0 and "title" in roles:
            place = len(rows)
        made = _made_up(phrases, pools, chance, is_first=place == 0)
        rows = [*rows[:place], *made, *rows[place:]]
    elif len(roles) < 2 and chance.random() < 0.1:
        rows = [*rows[:place], *_karaoke_header(pools, chance), *rows[place:]]
    joined = (row.line._replace(text="".join(part.text for part in row.fragments)) for row in rows)
    return [Row(line, row.fragments) for line, row in zip(joined, rows, strict=True)]


def _karaoke_header(pools: Pools, chance: Random) -> Iterator[Row]:
    artist, track = pools.draw(chance.choice(["artist", ""]), chance), chance.randint(1, 2)
    yield Row(Line("", "name", 1, False, False), [Fragment("Soft Karaoke")] * chance.randint(0, 1))
    for part in (Fragment(pools.draw("title", chance), "title"), Fragment(artist, "artist")):
        yield Row(Line("", "heading", track, False, False), [part])


def _with_another_calling(row: Row, rows: Sequence[Row], pools: Pools, chance: Random) -> Row:
    """A bare "By" may introduce anyone, whatever it does in the files at hand."""
    if len(row.fragments) != 3 or word_keys(row.fragments[0].text) != ["by"]:
        return row
    lead, name, rest = row.fragments
    is_alone = sum(part.text == name.text for other in rows for part in other.fragments) == 1
    if not is_alone or word_keys(rest.text) or chance.random() < 0.5:
        return row
    role = chance.choices(["composer", "artist", "sequencer"], (5, 2, 2))[0]
    return Row(row.line, [lead, Fragment(pools.draw(role, chance), role), rest])


def _moved(row: Row, chance: Random) -> Row:
    """Any kind of event may hold a title."""
    if all(part.role != "title" for part in row.fragments) or chance.random() > 0.1:
        return row
    kinds: list[Kind] = ["name", "text", "marker", "instrument"]
    kind = chance.choices(kinds, (3, 3, 2, 1))[0]
    return Row(row.line._replace(kind=kind, plays=chance.random() < 0.5), row.fragments)


def _has_value(row: Row) -> bool:
    return any(fragment.role != "nothing" for fragment in row.fragments)


def _swapped(rows: Sequence[Row], pools: Pools, chance: Random) -> list[Row]:
    if any(fragment.continues for row in rows for fragment in row.fragments):
        return list(rows)
    drawn: dict[str, str] = {}

    def swap(fragment: Fragment) -> Fragment:
        key = " ".join(word_keys(fragment.text))
        if fragment.role == "nothing" or not key.isascii():
            return fragment
        if key not in drawn:
            drawn[key] = (
                pools.draw(fragment.role, chance) if chance.random() < 0.8 else fragment.text
            )
        old, new = fragment.text, drawn[key]
        new = new.upper() if old.isupper() else new.lower() if old.islower() else new
        return fragment._replace(text=new.replace(" ", "_") if "_" in old else new)

    return [Row(row.line, list(map(swap, row.fragments))) for row in rows]


def _made_up(phrases: Sequence[str], pools: Pools, chance: Random, *, is_first: bool) -> list[Row]:
    kinds: list[Kind] = ["name", "text", "marker", "copyright"]
    kind = chance.choices(kinds, (12, 6, 1, 1))[0]
    width = chance.choice([18, 24, 31, 200, 200, 200]) if kind == "name" else 200
    case = chance.choices([str, str.upper, str.lower], (8, 1, 1))[0]
    rows: list[Row] = []
    for phrase in phrases:
        phrase = phrase.replace(CONTACT, "\0")
        phrase = _CHOICE.sub(lambda found: chance.choice(found[1].split("/")), phrase)
        for text in phrase.replace("\0", CONTACT).replace("⁄", "/").split("|"):
            parts = [part._replace(text=case(part.text)) for part in _filled(text, pools, chance)]
            for fragments in _wrapped(parts, width):
                opens = is_first and not rows
                track = 0 if opens or (is_first and kind != "name") else len(rows) + 2
                plays = opens and chance.random() < 0.2
                rows.append(
                    Row(Line("", "name" if opens else kind, track, plays, False), fragments)
                )
    return rows


def _filled(text: str, pools: Pools, chance: Random) -> Iterator[Fragment]:
    for place, piece in enumerate(re.split(r"\{(\w)\}", text)):
        if place % 2 == 0:
            yield Fragment(piece)
        elif piece in _SLOTS:
            yield Fragment(pools.draw(_SLOTS[piece], chance), _SLOTS[piece])
        elif piece == "x":
            yield Fragment(_cryptic(chance.choice(pools.songs), chance))
        elif piece == "y":
            yield Fragment(str(chance.randint(1960, 2020)))
        else:
            yield Fragment(chance.choice(pools.sung) if piece == "l" else pools.draw("", chance))


def _cryptic(title: str, chance: Random) -> str:
    """Shorten a title as an old file name does."""
    squeezed = re.sub(r"\W", "", title)
    if len(squeezed) < 11 or chance.random() < 0.2:
        return squeezed[:8].lower() + chance.choice([".mid", ".MID", ".wrk", "2", "_gm"])
    cut = title[:9] if title[8:10].isalpha() else squeezed[:10]
    numbered = f"{chance.randrange(9999):04}{squeezed[:4].upper()}"
    return chance.choice([squeezed[:8].upper(), squeezed[:8].lower(), squeezed[:9], cut, numbered])


def _wrapped(fragments: Sequence[Fragment], width: int) -> Iterator[list[Fragment]]:
    """Break a line between words, as one does whose track names are short."""
    line: list[Fragment] = []
    for text, role, _ in fragments:
        for place, word in enumerate(re.findall(r"\s*\S+\s*|\s+", text)):
            before = "".join(part.text for part in line)
            if len(before + word) > width and before.endswith(" "):
                yield [*line[:-1], line[-1]._replace(text=line[-1].text.rstrip())]
                line = []
            line.append(Fragment(word, role, place > 0))
    yield line
