"""Opus and thematic catalogue numbers, which are both called codes here."""

import re
from typing import NamedTuple

from midikg.text.composers import KOECHEL
from midikg.text.folding import ROMAN, fold, listed

# Catalogues whose abbreviation belongs to one composer.
OWNERS = {
    "bwv": "Johann Sebastian Bach",
    "bwv anh": "Johann Sebastian Bach",
    "wq": "Carl Philipp Emanuel Bach",
    "hwv": "George Frideric Handel",
    "twv": "Georg Philipp Telemann",
    "buxwv": "Dieterich Buxtehude",
    "swv": "Heinrich Schütz",
    "gwv": "Christoph Graupner",
    "zwv": "Jan Dismas Zelenka",
    "lwv": "Jean-Baptiste Lully",
    "rct": "Jean-Philippe Rameau",
    "rv": "Antonio Vivaldi",
    "hob": "Joseph Haydn",
    "mh": "Michael Haydn",
    "kv": "Wolfgang Amadeus Mozart",
    "mwv": "Felix Mendelssohn",
    "wwv": "Richard Wagner",
    "wab": "Anton Bruckner",
    "trv": "Richard Strauss",
    "sz": "Béla Bartók",
    "fp": "Francis Poulenc",
}
_SYNONYMS = {
    "bwvanh": "bwv anh",
    "opus": "op",
    "opp": "op",
    "kv": "k",
    "kk": "k",
    "hoboken": "hob",
    "oeuvre": "op",
    "kochel": "k",
    "deutsch": "d",
    "longo": "l",
    "bmv": "bwv",
}
PREFIXES = frozenset([*OWNERS, *_SYNONYMS, *"bdfghjklprswz"]) | listed(
    "op woo hess anh sv bb ms cd jw qv fwv"
)
_DISPLAY = {"op": "Op.", "woo": "WoO", "hob": "Hob.", "wq": "Wq", "buxwv": "BuxWV", "sz": "Sz"}
_CODE = re.compile(
    r"(?<![a-z'])(?!n[or]?\b)(?P<prefix>[a-z]{1,12}+)[ .]*+"
    r"(?P<annex>anh(?:ang)?[ .]*(?:i{1,3} )?|post[a-z]*[ .]*)?"
    r"(?P<number>\d{1,4})(?!\d)(?P<letter> [a-d]$|[a-r](?![a-z\d]))?"
    r"(?P<sub>[ ,.-]*(?:nos?|nr|num|numero|number|n|#)[ .o]*(?P<stated>\d{1,3})[a-d]?(?!\d)"
    r"|(?P<mark> ?[/-] ?| (?:a|to) (?=\d{3})|[.,: ]\s*)"
    r"(?P<bare>\d{1,4})(?!\d| ?mo?[uv]|[a-z]{3}|st|nd|rd|th"
    r"|\.? satz|(?<!\d{3}) [a-z]{4,}s\b| ?(?:er|eme)\b)"
    r"[a-z]{0,2})?"
)
# The 4 of "op. 10 no. 3 and no. 4", and the 7 of "op. 6 and 7".
_ANOTHER = re.compile(r" *(?:and|et|und|&|\+) *(?:n[or]?[ .]*)?(\d{1,4})\b(?! *[a-z]{4})")
# Catalogues that number their works within groups: Hob. XVI:52, TWV 51:G9, MWV U 67.
_GROUPED = re.compile(
    r"\b(?:(?P<prefix>hob(?:oken)?|twv|mwv|jw|qv|kk(?= ?[iv])|h(?=[ .]*[ivx]+[a-h]?[ .:/]+\d))[ .]*"
    r"(?P<group>[ivx]+(?: ?[a-h](?![a-z]))?|\d+|[a-z])"
    r"(?:[ .:/]+|(?<=[a-z]))(?:n[or]?[ .]*)?|(?P<bare>xvi{0,2})[:/-]?)"
    r"(?P<number>[a-z]{0,3}\.? ?\d{1,3})(?!\d)"
)
_MAY_BE_GROUPED = re.compile(r"hob|wv|jw|qv|xv|kk|\bh[ .]*[ivx]")
_FIRST_KOECHEL = {pair[4:]: int(pair[:3]) for pair in KOECHEL.split()}
LATER_KOECHEL = {int(pair[:3]): int(pair[4:-1]) for pair in KOECHEL.split()}
_RUN_TOGETHER = re.compile(r"(?<=\d) ?([a-z]?)(?=(?!N)[A-Z][A-Za-z]*[ .]+\d)")
_CAPITALS = re.compile(r"\b([A-Z][a-z]{0,5}[A-Z]{1,3})\.? ?\d")
_NOT_PREFIXES = frozenset([*ROMAN, "wtc", "wtk", "no", "nr", "midi", "gm", "xg"]) - PREFIXES


class Code(NamedTuple):
    """A code such as Op. 10 no. 3. `last` is set for a range, as in BWV 846-869."""

    prefix: str
    number: int
    letter: str = ""  # marks another version, as in BWV 532a
    sub: int = 0
    last: int = 0
    loose: bool = False  # the sub-number had no "no.", so it may number a movement

    @property
    def catalogue(self) -> str:
        """The abbreviation alone, without a group or an annex."""
        return self.prefix.partition(" ")[0]

    def __str__(self) -> str:
        name = _DISPLAY.get(self.catalogue, self.catalogue.upper())
        group = self.prefix.partition(" ")[2]
        end = f"-{self.last}" if self.last else f" no. {self.sub}" if self.sub else ""
        if group.isdigit() and self.catalogue == "hob":
            group = next((roman for roman, value in ROMAN.items() if value == int(group)), group)
        group = "Anh. " if group == "anh" else f"{group.upper()}:" if group else ""
        return f"{name} {group}{self.number}{self.letter}{end}"


class Codes(NamedTuple):
    codes: tuple[Code, ...]
    owner: str  # the composer whom an abbreviation gives away, or ""
    rest: str  # the folded text with a comma in place of each code


def take_codes(folded: str, typed: str = "", *, any_prefix: bool = False) -> Codes:
    """Take the codes out of a folded title. Capitals in `typed` mark unknown abbreviations."""
    codes: list[Code] = []
    owners: list[str] = []

    def grouped(found: re.Match[str]) -> str:
        prefix = "hob" if found["prefix"] in (None, "h", "hoboken") else found["prefix"]
        group = (found["group"] or found["bare"]).replace(" ", "")
        number = re.sub(r"\D", "", found["number"])
        series = re.sub(r"[^a-z]", "", found["number"])
        codes.append(Code(f"{prefix} {ROMAN.get(group, group)}{series}", int(number)))
        owners.append(OWNERS.get(prefix, ""))
        return " , "

    rest = _GROUPED.sub(grouped, folded) if _MAY_BE_GROUPED.search(folded) else folded
    position = 0
    while found := _CODE.search(rest, position):
        prefix = found["prefix"]
        is_key = len(prefix) == 1 and rest.endswith("in ", 0, found.start())
        if is_key or not (any_prefix or prefix in PREFIXES or _is_abbreviation(prefix, typed)):
            position = found.end("number")
            continue
        codes.extend(_codes(found))
        end = found.end()
        while another := _ANOTHER.match(rest, end):
            last, number, end = codes[-1], int(another[1]), another.end()
            codes.append(last._replace(sub=number) if last.sub else Code(last.prefix, number))
        owners.append(OWNERS.get(prefix) or OWNERS.get(_SYNONYMS.get(prefix, ""), ""))
        rest, position = f"{rest[: found.start()]} , {rest[end:]}", found.start()
    return Codes(tuple(codes), next(filter(None, owners), ""), rest)


def parse_codes(text: str) -> Codes:
    """Read a field that holds codes and nothing else.

    >>> [str(code) for code in parse_codes("Hob. XVI/52; opus 10 n° 3; BWV 532 a").codes]
    ['Hob. XVI:52', 'Op. 10 no. 3', 'BWV 532a']
    """
    return take_codes(fold(_RUN_TOGETHER.sub(r"\1; ", text[:500])).strip(), any_prefix=True)


def _is_abbreviation(prefix: str, typed: str) -> bool:
    if prefix in _NOT_PREFIXES or typed.isupper():
        return False
    return any(name.lower() == prefix for name in _CAPITALS.findall(typed))


def _codes(found: re.Match[str]) -> list[Code]:
    prefix = _SYNONYMS.get(found["prefix"], found["prefix"])
    if (found["annex"] or "").startswith("anh"):
        prefix += " anh"
    code = Code(prefix, int(found["number"]), (found["letter"] or "").strip())
    if prefix == "k" and (first := _FIRST_KOECHEL.get(f"{code.number}{code.letter}")):
        code = Code(prefix, first)
    if found["stated"]:
        return [code._replace(sub=int(found["stated"]))]
    if not found["bare"]:
        return [code]
    second, mark = int(found["bare"]), found["mark"].strip()
    if prefix != "op" and mark in ("-", "a", "to") and second > code.number:
        return [code._replace(last=second)]
    if second >= 100:  # a number in another edition of the catalogue, or a year
        letter = found["sub"].lstrip(" /0123456789")
        is_known = prefix == "k" and f"{second}{letter}" in _FIRST_KOECHEL
        other = Code(prefix, _FIRST_KOECHEL[f"{second}{letter}"]) if is_known else None
        return [code, other or Code(prefix, second, letter)] if mark == "/" else [code]
    return [code._replace(sub=second, loose=mark not in ("/", ",") or prefix != "op")]
