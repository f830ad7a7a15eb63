"""The words and signs of a SPARQL query, with their places."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple
from urllib.parse import urljoin

_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\r\n]* )
    | (?P<value> '{3}(?:\\.|[^\\])*?'{3} | "{3}(?:\\.|[^\\])*?"{3}
        | '(?:\\.|[^'\\\r\n])*+' | "(?:\\.|[^"\\\r\n])*+" | [?$@]\w+ )
    | (?P<unclosed> ['"][^\r\n]*+ )
    | <(?P<iri>[^<>"{}|^`\\\x00-\x20]*+)>
    | (?P<word>\w[\w.-]*+)? (?P<colon>:) (?P<local>(?:[\w:%-]|\\.|\.+(?=[\w:%\\-]))*+)
    | (?P<keyword>\w[\w-]*+)
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """`meaning` is an IRI in full, a keyword in capitals, or the prefix that is undeclared."""

    kind: Literal["iri", "keyword", "undeclared", "unclosed", "other"]
    meaning: str
    text: str
    start: int


def tokens_of(query: str, declared: Mapping[str, str]) -> Iterator[Token]:
    """Yield all but the comments. The IRIs of the prologue count as "other"."""
    prefixes, base = dict(declared), ""
    previous, declaring = "", None
    for found in _TOKEN.finditer(query):
        if found["comment"]:
            continue
        token = Token("unclosed" if found["unclosed"] else "other", "", found[0], found.start())
        if found["keyword"]:
            token = token._replace(kind="keyword", meaning=found[0].upper())
        elif found["colon"] and previous == "PREFIX":
            declaring = found["word"] or ""
        elif found["colon"]:
            if (prefix := found["word"] or "") in prefixes:
                address = prefixes[prefix] + found["local"].replace("\\", "")
                token = token._replace(kind="iri", meaning=address)
            elif prefix != "_":
                token = token._replace(kind="undeclared", meaning=prefix)
        elif found["iri"] is not None:
            address = _resolve(base, found["iri"])
            if declaring is not None:
                prefixes[declaring], declaring = address, None
            elif previous == "BASE":
                base = address
            else:
                token = token._replace(kind="iri", meaning=address)
        previous = (found["keyword"] or "").upper()
        yield token


def _resolve(base: str, reference: str) -> str:
    if not base or ":" in reference:
        return reference
    # urljoin drops an empty fragment, which is how many namespaces end.
    return urljoin(base, reference).removesuffix("#") + "#" * reference.endswith("#")


def place_of(query: str, offset: int) -> str:
    """Return "line:column", both counted from 1."""
    before = query[:offset].split("\n")
    return f"{len(before)}:{len(before[-1]) + 1}"
