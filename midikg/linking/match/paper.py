"""The three steps of MIDI2vec's section 5.2, kept plain as a baseline.

The composer's full name must match exactly; then an equal catalogue number links; failing that,
the best Extended Jaccard on tokenised titles does. The paper gives no threshold, so ours is 0.5.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from midikg.linking.match.describe import Account, describe
from midikg.linking.match.facts import facts_of
from midikg.linking.records import Record
from midikg.model.links import Evidence, Link
from midikg.text.codes import parse_codes, take_codes
from midikg.text.filenames import split_path
from midikg.text.folding import WORD, extended_jaccard, fold
from midikg.text.keys import take_key
from midikg.text.people import display_name

THRESHOLD = 0.5
MAX_CANDIDATES = 25  # those that share most tokens with the source


class _Entry(NamedTuple):
    record: Record
    composers: set[str]
    codes: list[str]
    titles: list[list[str]]


def _entry(record: Record) -> _Entry:
    codes = [code for text in record.catalogue_numbers for code in parse_codes(text).codes]
    titles = []
    for title in record.titles:
        path = split_path(title)
        found, _, rest = take_codes(fold(path.stem if path else title))
        key, rest = take_key(rest)
        codes += found
        titles.append([*WORD.findall(rest), *map(str, found), *([str(key)] if key else [])])
    names = {fold(display_name(name)) for name in record.composers}
    return _Entry(record, names, [str(code) for code in codes if code.prefix != "op"], titles)


class PaperLinker:
    """A target without a composer is a candidate for every source."""

    def __init__(self, targets: Sequence[Record]) -> None:
        self._entries = [_entry(record) for record in targets]
        self._blocks: dict[tuple[str, str], list[int]] = defaultdict(list)
        for position, entry in enumerate(self._entries):
            for composer in ["*", *(entry.composers or [""])]:
                for token in {*entry.codes, *(token for title in entry.titles for token in title)}:
                    self._blocks[composer, token].append(position)

    def link(self, account: Account) -> list[Link]:
        source = _entry(account.record)
        for code in source.codes:
            for target in self._sharing(source, [code]):
                return [_link(source, target, Evidence("catalogue", code, code, "agree", 1.0))]
        scored = [
            (extended_jaccard(one, other), one, other, target)
            for target in self._sharing(source, [word for title in source.titles for word in title])
            for one in source.titles
            for other in target.titles
        ]
        if not scored:
            return []
        score, one, other, target = max(scored, key=lambda candidate: candidate[0])
        evidence = Evidence("title", " ".join(one), " ".join(other), "agree", round(score, 3))
        return [_link(source, target, evidence)] if score >= THRESHOLD else []

    def _sharing(self, source: _Entry, tokens: list[str]) -> list[_Entry]:
        composers = [*sorted(source.composers), ""] if source.composers else ["*"]
        blocks = (self._blocks.get((name, token), ()) for name in composers for token in tokens)
        shared = Counter(chain.from_iterable(blocks)).most_common(MAX_CANDIDATES)
        return [self._entries[position] for position, _ in sorted(shared)]


def _link(source: _Entry, target: _Entry, evidence: Evidence) -> Link:
    one, other = ("; ".join(entry.record.composers) for entry in (source, target))
    stated = source.composers and target.composers
    return Link(
        source=source.record.id,
        target=target.record.id,
        target_label=target.record.label,
        score=evidence.weight,
        evidence=(Evidence("composer", one, other, "agree" if stated else "missing"), evidence),
        facts=facts_of(describe(target.record)),
        source_label=source.record.label,
    )
