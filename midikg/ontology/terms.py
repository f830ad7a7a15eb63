"""Terms and triples as N-Triples text, the form in which every mapping hands them over."""

import math
import re
from functools import cache, lru_cache
from urllib.parse import quote

from midikg.io.controls import without_controls
from midikg.ontology.namespaces import BASE, PIECE, PREFIXES, XSD

# The last case keeps text that looks like one of our IRIs from being rebased.
_NEEDS_ESCAPE = re.compile(rf'[\t\n\r"\\\u2028\u2029]|<(?={re.escape(BASE)})')
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\"}
_XML_NAME_END = re.compile(r"[^\W\d][\d.-]*\Z")


def _escape(match: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}"


def iri(address: str) -> str:
    """Return the term for an IRI that is known to be valid."""
    return f"<{address}>"


@cache
def term(prefixed_name: str) -> str:
    """Return the term for a name such as ``mk:composer``."""
    prefix, _, name = prefixed_name.partition(":")
    return f"<{PREFIXES[prefix]}{name}>"


def minted(*segments: object) -> str:
    """Return an IRI of our own. Any text is safe in a segment."""
    return BASE + "/".join([_segment(str(segment)) for segment in segments])


def _segment(text: str) -> str:
    if text.isalnum() and text.isascii():
        return text
    # Dots are escaped where they alone would make a relative segment.
    return "%252E" * len(text) if text in (".", "..") else quote(text, safe="", errors="replace")


def minted_property(*segments: object) -> str:
    """Return an IRI of our own that RDF/XML can use as a property.

    >>> minted_property("field", "2019").removeprefix(BASE)
    'field/2019/value'
    """
    address = minted(*segments)
    return address if ends_in_xml_name(address) else address + "/value"


@lru_cache(4096)
def ends_in_xml_name(address: str) -> bool:
    return _XML_NAME_END.search(address) is not None


def piece_term(md5: str) -> str:
    return f"<{PIECE}{md5}>"


def literal(value: str | bool | int | float, datatype: str | None = None) -> str:
    """Return a literal; numbers take the canonical form that the store gives them anyway.

    Text loses its control characters, which RDF/XML cannot hold.
    """
    if not isinstance(value, str):
        return _number(value)
    text = _NEEDS_ESCAPE.sub(_escape, without_controls(value))
    return f'"{text}"^^<{datatype}>' if datatype else f'"{text}"'


@lru_cache(1 << 15, typed=True)
def _number(value: bool | int | float) -> str:
    if isinstance(value, bool):
        text, datatype = str(value).lower(), "boolean"
    elif isinstance(value, int):
        text, datatype = str(value), "integer"
    elif math.isfinite(value):
        text, datatype = f"{value + 0.0:.4f}".rstrip("0").rstrip("."), "decimal"
    else:
        raise ValueError(f"{value} is not a decimal")
    return f'"{text}"^^<{XSD}{datatype}>'


def line(subject: str, predicate: str, value: str) -> str:
    """Return one N-Triples line from three terms."""
    return f"{subject} {predicate} {value} .\n"


def describe(subject: str, *statements: tuple[str, str | None]) -> list[str]:
    """Return a line for each (prefixed predicate, term) pair whose term is not None."""
    return [
        f"{subject} {term(name)} {value} .\n" for name, value in statements if value is not None
    ]
