"""What the folders and file names of a collection mean, as far as other evidence bears it out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

from midikg.text.candidates import GROUPS, Group
from midikg.text.catalogue_numbers import composers_by_number
from midikg.text.path_parts import PathPart, gives_name, gives_title, is_famous, path_parts
from midikg.text.people import display_name
from midikg.text.slots import Slots, Votes
from midikg.text.values import Finding, as_name, as_title, name_key
from midikg.text.words import word_keys

_MAX_PATHS = 4  # that are read of one piece
_LEAST_WITNESS = 0.7
_LEAST_ODDS, _LEAST_CLAIMED = 0.2, 0.6
_CEILING = 0.985
_FAME, _FAME_IN_A_NAME, _CONFIRMED, _CONTRADICTED = 40, 6, 60, 0.45  # as factors of the odds


@dataclass(slots=True)
class _Value:
    """One text in one slot, and what is known of the pieces that have it."""

    part: PathPart
    is_famous: bool
    pieces: list[str] = field(default_factory=list)
    agreeing: list[Finding] = field(default_factory=list)
    differing: dict[str, str] = field(default_factory=dict)  # each value with its field
    catalogued: list[Finding] = field(default_factory=list)

    @property
    def vote(self) -> Votes:
        fields = {it.field for it in (*self.agreeing, *self.catalogued)}
        is_artist, differs = "artist" in fields, bool(self.differing and not self.agreeing)
        only_composers = differs and set(self.differing.values()) == {"composer"}
        return Votes(
            values=1,
            listed=self.is_famous or bool(self.catalogued),
            agreed=bool(self.agreeing),
            differed=differs and not only_composers,
            had_other_composers=only_composers,
            artists=is_artist,
            composers=not is_artist and ("composer" in fields or self.is_famous),
        )


def read_paths(
    paths: Mapping[str, Sequence[str]],
    witnesses: Iterable[Finding],
    catalogued: Iterable[Finding] = (),
) -> list[Finding]:
    """Return the titles and names that paths give, each path led by the name of its input.

    `witnesses` are what text and labels say of the pieces, and `catalogued` what their links do.
    """
    holders: dict[PathPart, list[str]] = defaultdict(list)
    for piece, own in paths.items():
        for part in {part: None for path in own[:_MAX_PATHS] for part in path_parts(path)}:
            holders[part].append(piece)
    heard, listed = _by_group(witnesses), _by_group(catalogued)
    found = [
        finding
        for group in GROUPS
        for finding in _findings(group, _values(group, holders, heard[group], listed[group]))
    ]
    named = ((piece, own[0].rpartition("/")[2], 1.0) for piece, own in paths.items() if own)
    found += composers_by_number(named, found, "the file's name")
    # A singer's name in a copyright notice can pass for a sequencer's.
    creators = {(it.piece, name_key(it.value)) for it in found if it.field == "creator"}
    return [
        it
        for it in found
        if it.field != "sequencer" or (it.piece, name_key(it.value)) not in creators
    ]


def _by_group(findings: Iterable[Finding]) -> dict[str, dict[str, list[Finding]]]:
    """Of what is said of one piece, a calling comes before the same name as `creator`."""
    groups: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for it in sorted(findings, key=lambda it: it.field == "creator"):
        if it.confidence >= _LEAST_WITNESS:
            held = groups["creator" if it.field in ("composer", "artist") else it.field][it.piece]
            held += [it] * (it.field != "creator" or all(it.value != x.value for x in held))
    return groups


def _values(
    group: Group,
    holders: Mapping[PathPart, list[str]],
    heard: Mapping[str, Sequence[Finding]],
    listed: Mapping[str, Sequence[Finding]],
) -> list[_Value]:
    values = []
    agrees = gives_title if group == "title" else gives_name
    for part, pieces in holders.items():
        value = _Value(part, group == "creator" and is_famous(part.text), pieces)
        for piece in pieces:
            if said := heard.get(piece):
                verdicts = [agrees(part.text, it.value) for it in said]
                value.agreeing += compress(said, verdicts)
                if all(verdict is False for verdict in verdicts):
                    value.differing[said[0].value] = said[0].field
            if piece in listed:
                value.catalogued += (it for it in listed[piece] if agrees(part.text, it.value))
        values.append(value)
    return values


def _findings(group: Group, values: Sequence[_Value]) -> Iterator[Finding]:
    # A kind of part that nothing has ever confirmed is not looked at further.
    confirmed = {v.part.slots[0] for v in values if v.agreeing or v.catalogued or v.is_famous}
    values = [value for value in values if value.part.slots[0] in confirmed]
    slots = Slots((value.part.slots, value.vote) for value in values)
    written = {name_key(it.value): it.value for value in values for it in value.agreeing}
    rivals: dict[str, dict[str, tuple[float, str, _Value]]] = defaultdict(dict)
    for value in values:
        if (odds := _odds(group, value, slots)) > _LEAST_ODDS:
            text = as_title(value.part.text) if group == "title" else _name(value, written)
            for piece in value.pieces:
                if odds > rivals[piece].get(key := name_key(text), (0,))[0]:
                    rivals[piece][key] = odds, text, value
    for piece, found in rivals.items():
        odds, text, value = max(found.values(), key=lambda rival: rival[0])
        confidence = min(odds / (1 + sum(rival[0] for rival in found.values())), _CEILING)
        if confidence >= _LEAST_CLAIMED:
            reasons = (_reason(value, slots),)
            yield Finding(piece, group, text, confidence, reasons)
            if group == "creator":
                share = _composer_share(value, slots)
                calling, share = ("composer", share) if share > 0.5 else ("artist", 1 - share)
                yield Finding(piece, calling, text, confidence * share, reasons)


def _odds(group: Group, value: _Value, slots: Slots) -> float:
    """Return the odds that a value is right: those of its slot, and for a name its own record."""
    part = value.part
    # A word that was picked for being a composer's name cannot vouch for its slot by that.
    share = min(slots.share(part.slots, by_lists=part.kind != "word"), _CEILING)
    odds = share / (1 - share)
    if group == "title":
        return odds
    agreeing = len({it.piece for it in (*value.agreeing, *value.catalogued)})
    if agreeing and len(value.differing) <= 4 * agreeing:
        return max(odds, agreeing / 20) * _CONFIRMED
    if value.is_famous:
        odds = max(odds, 0.6) * _FAME if part.kind == "folder" else odds * _FAME_IN_A_NAME
    others = sum(field != "composer" or value.is_famous for field in value.differing.values())
    return odds * _CONTRADICTED ** min(others + len(value.differing) // 4, 20)


def _name(value: _Value, written: Mapping[str, str]) -> str:
    """Take the order of the words, or a given name, from the text."""
    text, own = value.part.text, word_keys(value.part.text)
    shortest = len(name_key(text)) + 1
    fuller = Counter(it.value for it in value.agreeing if len(name_key(it.value)) > shortest)
    if fuller and (value.is_famous or len({word_keys(name)[0][0] for name in fuller}) == 1):
        return fuller.most_common(1)[0][0]
    spelled = written.get(name_key(text), text)
    if word_keys(spelled) != own or not spelled.isascii() or text.islower() or text.isupper():
        text = spelled
    is_inverted = text.count(",") == 1 and (value.is_famous or text.count(" ") <= 2)
    return as_name(display_name(text) if is_inverted and text[0].isalpha() else text)


def _reason(value: _Value, slots: Slots) -> str:
    place = "its folder" if value.part.kind == "folder" else "the file's name"
    reason = f"{place} says “{value.part.text}”"
    if slots.votes[value.part.slots[:1]].agreed > 1:
        return f"{reason}, and such names agree with what the files or the labels say"
    return f"{reason}, a well-known composer" if value.is_famous else reason


def _composer_share(value: _Value, slots: Slots) -> float:
    """Many artists write their songs, and few composers are credited as artists."""
    near = slots.nearest_with_callings(value.part.slots)
    log_odds = min(
        max(0.9 * near.composers - 2.2 * near.artists, -5),
        math.log((near.composers + 1) / (3 * near.artists + 0.02))
        if near.composers > near.artists
        else 5,
        5,
    )
    if value.is_famous:
        # Among artists, "Bach" is the composer, but "Janis Joplin" is not.
        is_bare = len(word_keys(value.part.text)) == 1
        log_odds = max(log_odds, 0) + 3.5 * is_bare * (log_odds >= 0) - 4 * value.vote.artists
    return 1 / (1 + math.exp(-log_odds))
