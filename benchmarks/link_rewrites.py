"""Training tasks made by rewriting titles the way collectors do.

A rewritten title hides some of what its original says, often the catalogue number. The original
still tells which candidates are right.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from benchmarks.link_tasks import Task
from midikg.linking.match.compare import compare_fields
from midikg.linking.match.describe import Music, Work, describe
from midikg.linking.match.features import DOUBTS
from midikg.linking.match.instruments import is_usual
from midikg.linking.match.library import Library
from midikg.linking.match.numbering import CODED, NAMED
from midikg.linking.match.teaching import taught
from midikg.linking.records import Record
from midikg.text.codes import take_codes
from midikg.text.folding import ROMAN, fold
from midikg.text.lexicon import TERMS

_SYNONYMS = defaultdict(list)
for _word, _term in TERMS.items():
    _SYNONYMS[_term.meaning, _term.plural].append(_word.replace("-", " "))
_ROMAN = {value: numeral.upper() for numeral, value in ROMAN.items()}
_TEMPI = ["Allegro", "Andante", "Adagio", "Presto", "Allegretto", "Largo", "Minuet", "Finale"]
_REMARKS = ["live", "final", "my favourite", "sequenced", "take two", "smith", "edited", "famous"]
# How often another library states a field, and how often it says something else.
_FIELD_CHANCES = {
    "catalogue_numbers": (0.4, 0),
    "numbers": (0.8, 0),
    "keys": (0.7, 0),
    "genres": (0.7, 0.1),
    "casting": (0.7, 0.08),
    "dates": (0.85, 0),
}
_UNSURE = (
    "excerpts",
    "place_unknown",
    "place_only_in_source",
    "version",
    "only_folder",
    "key_differs",
    "number_differs",
)
_OTHER_WORK = ("name_differs", "form_differs", "scoring_differs", "without_opus", "count_differs")


def _narrowed(work: Work, chance: random.Random) -> Work:
    """Often turn a set into one of its works, and a long work into one of its movements."""
    if work.is_collection and work.codes and not work.places and chance.random() < 0.7:
        place, first = chance.randint(1, work.count or 3), work.codes[0]
        code = first._replace(sub=place)
        if first.last:
            code = first._replace(number=chance.randint(first.number, first.last), last=0)
        return replace(work, codes=(code,), is_collection=False, plural=False, count=0, keys=())
    if work.is_long and work.movement is None and not work.is_collection and chance.random() < 0.5:
        words = (chance.choice(_TEMPI).lower(),) if chance.random() < 0.4 else ()
        return replace(work, movement=words, movement_number=chance.randint(1, 4))
    if len(work.forms) > 1 and not work.is_long and work.movement is None and chance.random() < 0.4:
        return replace(work, forms=(chance.choice(work.forms),))
    return work


def _word(meaning: str, chance: random.Random, plural: bool = False) -> str:
    words = _SYNONYMS.get((meaning, plural)) or [meaning]
    return chance.choice(words) if chance.random() < 0.4 else words[0]


def _slip(word: str, chance: random.Random) -> str:
    place = chance.randrange(len(word))
    return word[:place] + word[place + 1 :] if len(word) > 5 else word


def _name(work: Work, chance: random.Random, is_file: bool) -> list[str]:
    names = [name for name in work.names if name.kind == "title"] if work.needs_name else work.names
    if not names or (not work.needs_name and chance.random() < 0.4):
        return []
    words = [_word(word, chance) for word in chance.choice(names).words]
    luck = chance.random()
    if luck < 0.1:
        return [_slip(word, chance) for word in words]
    if luck < 0.2:
        return [*words[:-1], words[-1][:6]] if is_file else words[: max(2, len(words) - 2)]
    return [*words, f"({chance.choice(_REMARKS)})"] if luck < 0.27 else words


def _typed(work: Work, chance: random.Random, coded: float) -> str:
    """Write some of a work's fields, as a title or as a file's name."""

    def keeps(probability: float) -> bool:
        return chance.random() < probability

    is_file = keeps(0.4)
    if work.movement and work.is_long and work.codes and len(work.movement) == 1 and keeps(0.2):
        return f"{work.movement[0]} {work.codes[0]}"
    parts = [str(work.count)] if work.count and keeps(0.7) else []
    if work.scoring and keeps(0.7 if is_usual(work.scoring, work.forms) else 0.9):
        parts += [_word(name, chance) for name in list(work.scoring)[:2]]
    name = _name(work, chance, is_file)
    only_nickname = name and not work.needs_name and keeps(0.2)
    parts += name if work.needs_name or only_nickname else []
    if not only_nickname:
        parts += [" and ".join(_word(it, chance, work.is_collection) for it in work.forms)]
    has_code = bool(work.codes) and keeps(coded)
    if work.numbers and not only_nickname and keeps(0.8):
        parts += [chance.choice(["n", "No", ""] if is_file else ["No. "]) + str(work.numbers[0])]
    elif work.places and not has_code and keeps(0.5 if work.keys or work.names[1:] else 0.95):
        parts += [f"No. {min(work.places)}"]
    elif work.codes and is_file and not has_code and not work.places and keeps(0.25):
        parts += [str(work.codes[0].number)]
    parts += [f"in {work.keys[0]}"] if work.keys and keeps(0.25 if is_file else 0.7) else []
    parts += [f", Book {work.book}"] if work.book and keeps(0.8) else []
    if has_code:
        code = chance.choice(work.codes)
        code = code._replace(sub=0) if keeps(0.01) else code
        parts = parts if keeps(0.6 if is_file else 0.9) else []
        parts += [
            str(code).replace(" no. ", chance.choice([" ", " n"])) if is_file else f", {code}"
        ]
    parts += [f'"{" ".join(name)}"'] if name and not (work.needs_name or only_nickname) else []
    parts += [_movement(work, chance, is_file)] if work.movement is not None else []
    text = " ".join(filter(None, parts))
    return re.sub(r"[ .,]+", "_", text) + "_" if is_file else text


def _movement(work: Work, chance: random.Random, is_file: bool) -> str:
    number, words = work.movement_number, " ".join(work.movement or ())
    if work.music and work.is_long and chance.random() < 0.2:
        return ""  # only its length and key show that it is a movement
    if number and (is_file or not words):
        return chance.choice([f"{number}mov", f"mvt {number}", str(number)][: 2 + is_file])
    return (
        f": {_ROMAN.get(number, number)}. {words}"
        if number and chance.random() < 0.7
        else f": {words}"
    )


def _catalogued(record: Record, other: Record, chance: random.Random) -> Record:
    """Write a record as another library might: with fewer fields, and some that disagree."""
    kept = {}
    for name, (is_kept, is_other) in _FIELD_CHANCES.items():
        luck = chance.random()
        kept[name] = getattr(other if luck < is_other else record, name) if luck < is_kept else ()
    if kept["dates"] and chance.random() < 0.06:
        kept["dates"] = _shifted(kept["dates"], chance.choice([-2, -1, -1, 1, 1, 2]))
    if not kept["catalogue_numbers"] and chance.random() < 0.2:
        kept["catalogue_numbers"] = (f"XY {chance.randint(1, 200)}",)  # another scholar's
    words = _without_codes(chance.choice(record.titles[:1] * 6 + record.titles or ("",))).split()
    luck = chance.random()
    if luck < 0.1 and len(words) > 2:
        del words[chance.randrange(len(words))]
    elif luck < 0.2:
        words += fold(other.label).split()[-1:]
    return Record(record.id, (" ".join(words),), record.composers, **kept)


def _shifted(dates: Sequence[str], years: int) -> tuple[str, ...]:
    return (str(int(found[0]) + years),) if (found := re.search(r"\d{4}", dates[0])) else ()


def _without_codes(title: str) -> str:
    codes, _, rest = take_codes(fold(title), title)
    return rest if codes else title


def rewritten(
    originals: Sequence[Record],
    catalogue: Sequence[Record],
    seed: int,
    *,
    listed: float,
    coded: float = 0.45,
    has_repeats: bool = True,
    as_records: bool = False,
    music: dict[str, Music] | None = None,
) -> Task:
    """Rewrite the originals, and keep a share `listed` of the catalogue, some without their codes.

    A share `coded` of the rewritten titles keep their codes. `as_records` keeps fields apart.
    If the catalogue `has_repeats`, a record that only resembles the original counts neither way.
    """
    chance = random.Random(seed)
    library = Library(catalogue)
    truths: dict[str, Work] = {}
    sources, heard = [], {}
    for original in dict.fromkeys(originals):
        work = describe(original, is_source=True)
        work.music = (music or {}).get(original.id)
        work = work if as_records or work.music else _narrowed(work, chance)
        source = (
            _catalogued(original, chance.choice(originals), chance)
            if as_records
            else Record("", (_typed(work, chance, coded),))
        )
        is_named = chance.random() < 0.9
        source = replace(source, id=original.id, composers=(work.composer,) if is_named else ())
        if work.people and not work.excerpts:
            truths[source.id] = work
            sources.append(source)
            heard |= {source.id: work.music} if work.music else {}
    targets = [
        replace(it, titles=tuple(map(_without_codes, it.titles)), catalogue_numbers=())
        if has_repeats and chance.random() < 0.2
        else it
        for it in catalogue
        if chance.random() < listed
    ]
    records = {record.id: record for record in catalogue}

    @cache
    def in_full(target: str):
        shelf = library.shelves(describe(records[target]).people)[0]
        places = [n for n, record in enumerate(shelf.records) if record.id == target]
        return shelf, taught(shelf, places[0]) if places else describe(records[target])

    def judge(source: str, target: str, relation: str) -> bool | None:
        truth, (shelf, work) = truths[source], in_full(target)
        found = compare_fields(truth, work, shelf)
        if not has_repeats and source != target and replace(truth.record, id=target) == work.record:
            return None
        if found.vetoed:
            return None if found.has(*CODED) and found.has("key_differs") else False
        if truth.music and truth.movement is None and relation == "part" != found.relation:
            return None  # a file named after a whole work may hold one movement
        if source == target or (truth.record.titles == work.record.titles and has_repeats):
            whole = describe(truth.record, is_source=True)
            extents = [(it.movement, it.is_collection, it.forms) for it in (truth, whole)]
            return relation == ("same" if extents[0] == extents[1] else "part")
        if found.has(*CODED) and found.has("composer", "catalogue"):
            return (
                None
                if found.has(*_UNSURE)
                else not found.has(*DOUBTS) and relation == found.relation
            )
        is_other = found.has(*_OTHER_WORK) and not found.has(*NAMED)
        return False if is_other or not has_repeats else None

    return Task(sources, targets, set(), judge, heard)


def near_twins(catalogue: Sequence[Record], seed: int) -> list[Record]:
    """Invent, for some works, another of the same title: in another year, or next in a series."""
    chance = random.Random(seed)
    sources = []
    for record in catalogue:
        plain = replace(record, titles=record.titles[:1], catalogue_numbers=(), parent="")
        if not record.titles or re.search(r"\d", record.titles[0]) or record.numbers:
            continue
        if _shifted(record.dates or ("",), 0) and chance.random() < 0.7:
            years = chance.choice([-1, 1]) * chance.choice([1, 2, 3, 4, 5, 7, 10, 15, 20, 30])
            sources.append(replace(plain, dates=_shifted(record.dates, years)))
        else:
            place = chance.choice([" II", " III", " 2", " no. 2"])
            sources.append(replace(plain, titles=(record.titles[0] + place,), dates=()))
    return [replace(twin, id=f"{twin.id}-twin") for twin in sources]


def rewritten_songs(catalogue: Sequence[Record], seed: int, count: int) -> Task:
    """Write songs as file names and playlists do. Three in ten are not in the catalogue."""
    chance = random.Random(seed)
    originals = {record.id: record for record in chance.sample(list(catalogue), count)}
    sources = []
    for record in originals.values():
        title, artist = record.titles[0], record.artists[0]
        words = artist.split()
        artist = chance.choice(
            [artist] * 6
            + [f"The {artist}", " ".join(words[::-1]), _slip(artist, chance), words[-1]]
            + [f"{artist} & {chance.choice(catalogue).artists[0]}"]
        )
        title = chance.choice(
            [title] * 8
            + [_slip(title, chance), f"{title} - 2009 Remaster", f"{title} (Radio Edit)"]
            + [f"{title} (live)", f"{title} (feat. {chance.choice(catalogue).artists[0]})"]
        )
        typed = [((title,), (artist,))] * 3 + [((f"{artist}/{title}.mid",), ())] * 2
        typed += [((f"{artist} - {title}.mid",), ()), ((f"pop/{title}.mid",), ()), ((title,), ())]
        titles, artists = chance.choice(typed)
        sources.append(Record(record.id, titles, artists=artists))
    records = {record.id: record for record in catalogue}

    def judge(source: str, target: str, relation: str) -> bool | None:
        """The catalogue spells some artists in two ways."""
        one, other = (set(fold(records[it].artists[0]).split()) for it in (source, target))
        return source == target or (None if one & other - {"the", "&", "and"} else False)

    return Task(sources, catalogue, set(), judge).without(0.3, seed)
