"""Titles, names, rights and years from the text of a collection's files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from midikg.model.texts import TextReading
from midikg.text.calibration import TextCalibration, shipped_calibration
from midikg.text.candidates import GROUPS, Group, TextCandidate
from midikg.text.catalogue_numbers import composers_by_number
from midikg.text.evidence import TextEvidence
from midikg.text.notice_holders import with_notice_holders
from midikg.text.path_parts import is_famous
from midikg.text.rights import DOUBTFUL, best_notice, years_in
from midikg.text.values import Finding, title_key

LEAST_CONFIDENCE = 0.2
_MOST = {"title": 2, "creator": 6, "sequencer": 3}
_QUOTE_LENGTH = 140
# Too few training files give the years of a life for the calibration to have learned them.
_WITH_A_LIFE = 0.95

Weighed = dict[str, list[tuple[float, TextCandidate]]]


def read_credits(
    readings: Mapping[str, TextReading],
    paths: Mapping[str, Sequence[str]] | None = None,
    known: Mapping[str, Sequence[str]] | None = None,
    calibration: TextCalibration | None = None,
) -> list[Finding]:
    """Return what each piece's text says, weighed against the rest of the collection.

    A name that may be a composer's or an artist's comes as that, and again as `creator`. `paths`
    lend a title credence, and never supply one. `known` holds the names that labels give, by field.
    """
    calibration = calibration or shipped_calibration()
    evidence = TextEvidence(readings, paths or {}, known or {})
    names = {piece: own[0].rpartition("/")[2] for piece, own in (paths or {}).items() if own}
    titles, creators, sequencers = (_weighed(evidence, group, calibration) for group in GROUPS)
    titles, creators = _one_title(titles), _beside_the_famous(creators)
    findings = [
        Finding(piece, group, it.value(group, names.get(piece, "")), confidence, (says(it.line),))
        for group, weighed in zip(GROUPS, (titles, creators, sequencers), strict=True)
        for piece, found in weighed.items()
        for confidence, it in found
    ]
    findings += _callings(evidence, creators, calibration)
    titled = ((piece, it.text, p) for piece, found in titles.items() for p, it in found[:1])
    findings += composers_by_number(titled, findings, "the file")
    for piece, reading in readings.items():
        findings += _rights_and_year(piece, reading, sequencers.get(piece, [])[:1])
    findings = with_notice_holders(findings, readings)
    return [finding for finding in findings if finding.confidence >= LEAST_CONFIDENCE]


def says(line: str) -> str:
    """Quote a line of a file as a reason."""
    line = " ".join(line.split()).strip(" .*-=_~")
    return f"the file says “{line[:_QUOTE_LENGTH]}{'…' * (len(line) > _QUOTE_LENGTH)}”"


def _weighed(evidence: TextEvidence, group: Group, calibration: TextCalibration) -> Weighed:
    described = list(evidence.described(group))
    chances = calibration.chances(group, [row for _, row in described])
    for at, (it, _) in enumerate(described):
        if it.has_life:
            chances[at] = max(chances[at], _WITH_A_LIFE) if group == "creator" else 0
    weighed: Weighed = defaultdict(list)
    for chance, (it, _) in sorted(zip(chances, described, strict=True), key=lambda pair: -pair[0]):
        key, held = title_key(it.text), weighed[it.piece]
        others = (title_key(other.text) for _, other in held)
        is_new = not any(key in other or other in key for other in others)
        if chance >= LEAST_CONFIDENCE and is_new and len(held) < _MOST[group]:
            held.append((chance, it))
    return weighed


def _one_title(titles: Weighed) -> Weighed:
    """A piece has one title, so a second can only have what the first leaves."""
    for found in titles.values():
        found[1:] = [(min(chance, 1 - found[0][0]), it) for chance, it in found[1:]]
    return titles


def _beside_the_famous(creators: Weighed) -> Weighed:
    """A name beside Mozart's is as likely an arranger's, unless the file calls it a composer's."""
    for found in creators.values():
        if len(found) > 1 and any(chance >= 0.9 and is_famous(it.text) for chance, it in found):
            found[:] = [
                (chance if "composer" in it.cues or is_famous(it.text) else min(chance, 0.5), it)
                for chance, it in found
            ]
    return creators


def _callings(
    evidence: TextEvidence, creators: Weighed, calibration: TextCalibration
) -> Iterator[Finding]:
    found = [pair for pairs in creators.values() for pair in pairs]
    rows = [evidence.calling(it) for _, it in found]
    for field in ("composer", "artist"):
        for (chance, it), share in zip(found, calibration.chances(field, rows), strict=True):
            if share >= 0.5:
                yield Finding(
                    it.piece, field, it.value("creator"), chance * share, (says(it.line),)
                )


def _rights_and_year(
    piece: str, reading: TextReading, sequencers: Sequence[tuple[float, TextCandidate]]
) -> Iterator[Finding]:
    dated = [(chance, it.line, it.line) for chance, it in sequencers]
    if notice := best_notice(reading.lines):
        yield Finding(piece, "rights", notice.text, notice.confidence, (says(notice.line),))
        dated.insert(0, (notice.confidence, notice.text, notice.line))
    for confidence, text, line in dated:
        if years := years_in(text):
            chance = confidence if len(years) == 1 else DOUBTFUL
            yield Finding(piece, "year", years[0], chance, (says(line),))
            break
