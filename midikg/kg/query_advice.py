"""What is wrong with a query, and where.

Oxigraph reports a place up to a keyword's length past the mistake, and expects whichever keyword it
tried last. So small repairs are tried there, and the advice is the one that lets the parser go on.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

import pyoxigraph as ox

from midikg.kg.query_tokens import Token, place_of, tokens_of
from midikg.ontology.namespaces import BASE, FOAF, FRBR, MIDI, MK, MO, RDF, SCHEMA
from midikg.ontology.owl import mentioned_terms

_KEYWORDS = re.findall(
    r"\w+",
    """SELECT CONSTRUCT DESCRIBE ASK PREFIX BASE DISTINCT REDUCED FROM NAMED WHERE OPTIONAL GRAPH
    UNION MINUS FILTER BIND VALUES UNDEF EXISTS NOT IN AS GROUP ORDER BY HAVING ASC DESC LIMIT
    OFFSET COUNT SUM MIN MAX AVG SAMPLE GROUP_CONCAT SEPARATOR STR LANG DATATYPE BOUND IRI IF
    COALESCE REGEX REPLACE CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER SUBSTR STRLEN UCASE LCASE
    CONCAT ROUND ABS CEIL FLOOR YEAR LANGMATCHES ISIRI ISLITERAL ISBLANK ISNUMERIC""",
)
_MISSING = {".": "a dot", ";": "a semicolon", "}": "a }", ")": "a )", "{": "a {", "BY": "BY"}
_OVERSHOOT = 20
_CURLY = re.compile("[“„‘]([^“”„‘’\n]*)[”“’]")
# The sentences among the things that Oxigraph says it expected.
_CAUSE = re.compile(r"(?:expected|one of|,) ([A-Z]\w+(?: [\w*]+){3,})")
_STANDARD = (MO, SCHEMA, FOAF, FRBR)
_MOST_HINTS = 3


class _Repair(NamedTuple):
    start: int
    removed: int
    added: str
    advice: str


def syntax_advice(query: str, error: SyntaxError, prefixes: Mapping[str, str]) -> str:
    """Return the place of a syntax error, and its likely cause."""
    tokens, stop = list(tokens_of(query, prefixes)), _offset(query, error)
    start, advice = _mistake(query, tokens, stop, prefixes) or (stop, "")
    if not advice:
        cause = _CAUSE.search(str(error))
        seen = " ".join(query[max(0, stop - 2 * _OVERSHOOT) : stop].split())
        advice = cause[1] if cause else f"something is wrong or missing in “{seen}”"
    return f"error at {place_of(query, start)}: {advice}"


def _mistake(
    query: str, tokens: Sequence[Token], stop: int, prefixes: Mapping[str, str]
) -> tuple[int, str] | None:
    for token in (token for token in tokens if token.start <= stop):
        if token.kind == "undeclared":
            near = get_close_matches(token.meaning, prefixes, 1)
            guess = f"; did you mean {near[0]}:?" if near else ""
            return token.start, f"the prefix {token.meaning}: is not declared{guess}"
        if token.kind == "unclosed":
            return token.start, "this quotation mark is never closed"
    further = None
    for repair in _repairs(query, tokens, stop):
        mended = query[: repair.start] + repair.added + query[repair.start + repair.removed :]
        # To parse a query is to run it, and no guess of ours may call another endpoint.
        if "service" in mended.lower():
            continue
        try:
            ox.Store().query(mended, prefixes=dict(prefixes))
        except SyntaxError as error:
            if _offset(mended, error) > stop + _OVERSHOOT + len(repair.added):
                further = further or (repair.start, repair.advice)
            continue
        except (RuntimeError, ValueError):
            pass
        return repair.start, repair.advice
    return further


def _repairs(query: str, tokens: Sequence[Token], stop: int) -> Iterator[_Repair]:
    near = [t for t in tokens if t.start <= stop <= t.start + len(t.text) + _OVERSHOOT]
    for _, word, text, start in near:
        if curly := _CURLY.match(query, start):
            yield _Repair(
                start, len(curly[0]), '""', 'write straight quotation marks, as in "Bach"'
            )
        if text.upper() == word and word not in _KEYWORDS:
            for keyword in get_close_matches(word, _KEYWORDS, 2, 0.7):
                advice = f"“{text}” is no keyword; did you mean {keyword}?"
                yield _Repair(start, len(text), keyword, advice)
    ends = [(token.start, f"before “{token.text[:40]}”") for token in near]
    for sign, name in _MISSING.items():
        last = [(len(query), "at the end")] * (stop + _OVERSHOOT > len(query.rstrip()))
        for start, where in last + ends[::-1]:
            yield _Repair(start, 0, f"\n{sign} ", f"{name} is missing {where}")
    for kind, _, text, start in near:
        if text in (";", ","):
            yield _Repair(start, 1, ".", f"this “{text}” should be a dot")
        if kind == "keyword":
            advice = f'write “{text}” as "{text}" if it is text, or as ?{text} if it is a variable'
            yield _Repair(start, 0, "?", advice)
        elif len(text) == 1:
            yield _Repair(start, 1, " ", f"this “{text}” is one too many")


def _offset(query: str, error: SyntaxError) -> int:
    if not (found := re.search(r"at (\d+):(\d+)", str(error))):
        return len(query)
    lines = query.split("\n")[: int(found[1]) - 1]
    return sum(len(line) + 1 for line in lines) + int(found[2]) - 1


def is_misspelled(address: str) -> bool:
    """Whether an IRI lies in one of the two vocabularies that we know in full, and is no term."""
    return address.startswith((MK, MIDI)) and address not in mentioned_terms()


def term_hints(store: ox.Store, query: str, prefixes: Mapping[str, str], base: str) -> list[str]:
    """Name the terms that nothing in the graph has, and the nearest that something may."""
    used = {t.meaning: t for t in reversed(list(tokens_of(query, prefixes))) if t.kind == "iri"}
    starts = (*prefixes.values(), base)
    absent = (
        token
        for token in sorted(used.values(), key=lambda token: token.start)
        if token.meaning.startswith(starts) and token.meaning not in starts
        if not _occurs(store, token.meaning) and token.meaning not in mentioned_terms()
    )
    hints = []
    exported = [it for it in used if it.startswith(_STANDARD) and it in mentioned_terms()]
    if exported and not _occurs(store, SCHEMA + "MediaObject"):
        text = used[exported[0]].text
        hints.append(f"{text} is in exports; `midikg load PROJECT standard` adds it to the store")
    for token in islice(absent, _MOST_HINTS):
        nearest = _nearest(token.meaning, _known(store, base))
        guess = f"; did you mean {_written(nearest, prefixes)}?" if nearest else ""
        hints.append(f"{token.text} (at {place_of(query, token.start)}) is not in the graph{guess}")
    return hints


def _occurs(store: ox.Store, address: str) -> bool:
    try:
        node = ox.NamedNode(address)
    except ValueError:
        return True
    patterns = (None, node, None), (node, None, None), (None, None, node)
    return store.contains_named_graph(node) or any(
        next(store.quads_for_pattern(*pattern), None) for pattern in patterns
    )


def _known(store: ox.Store, base: str) -> Iterator[str]:
    yield from (term.replace(BASE, base) for term in mentioned_terms())
    yield from (graph.value for graph in store.named_graphs())
    for kind in (MK + "Value", "http://www.w3.org/2002/07/owl#ObjectProperty"):
        quads = store.quads_for_pattern(None, ox.NamedNode(RDF + "type"), ox.NamedNode(kind))
        yield from (quad.subject.value for quad in quads if isinstance(quad.subject, ox.NamedNode))


def _split(address: str) -> tuple[str, str]:
    cut = max(address.rfind("#"), address.rfind("/")) + 1
    return address[:cut], address[cut:]


def _nearest(address: str, known: Iterable[str]) -> str | None:
    """Prefer a name in the same namespace, and else take the same name in another."""
    (space, name), terms = _split(address), sorted(known)
    by_name = {_split(term)[1].lower(): term for term in terms}
    beside = {_split(term)[1].lower(): term for term in terms if _split(term)[0] == space}
    for names, cutoff in ((beside, 0.9), (by_name, 1), (beside, 0.7), (by_name, 0.8)):
        if close := get_close_matches(name.lower(), names, 1, cutoff):
            return names[close[0]]
    return None


def _written(address: str, prefixes: Mapping[str, str]) -> str:
    space, name = _split(address)
    return next((f"{p}:{name}" for p, start in prefixes.items() if start == space), f"<{address}>")
