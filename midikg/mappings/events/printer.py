"""Print a table of events as N-Triples or Turtle, at close to the speed of copying memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from midikg.midi.scanner import Bytes, kernel
from midikg.ontology import terms
from midikg.ontology.namespaces import PREFIXES, XSD

ABSENT = np.iinfo(np.int64).min
# A decimal column holds millionths.
DECIMAL_SCALE = 1_000_000
DECIMAL_PROPERTY_SUFFIXES = ("Beats", "Seconds")
TURTLE_PREFIXES = ("midi", "mk", "note", "program", "rdf", "rdfs", "xsd")

_IRI_VALUED = {"midi:note": "note", "midi:program": "program"}
_CHUNK_BYTES = 1 << 19
# More than any one line holds besides its texts, and than an event's numeric lines together.
_LINE_BYTES, _EVENT_BYTES = 256, 8192
_TRACK, _INDEX, _FIRST_STATEMENT, _STOP_STATEMENT, _FIRST_PROPERTY = range(5)
_TRACK_STEM, _EVENT_STEM, _HAS_EVENT, _LINE_END, _FIRST_AFFIX = range(5)

Integers = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class IriObject:
    """An object that is a prefixed name or a whole IRI."""

    name: str


@dataclass(frozen=True, slots=True)
class Typed:
    """A literal with the local name of its XML Schema datatype."""

    text: str
    datatype: str


Value = IriObject | Typed | str | bool | int | float
Statement = tuple[str, Value]


@dataclass(frozen=True)
class Syntax:
    """N-Triples, or Turtle with one subject to a paragraph."""

    turtle: bool

    def preamble(self) -> bytes:
        names = TURTLE_PREFIXES if self.turtle else ()
        lines = [f"@prefix {name}: <{PREFIXES[name]}> .\n" for name in names]
        return "".join([*lines, "\n"] if lines else []).encode()

    def statement(self, predicate: str, value: Value) -> bytes:
        """Return what follows the subject."""
        return (self._opening(predicate) + self._value(value) + self._closing()).encode()

    def describe(self, subject: str, statements: Sequence[Statement]) -> bytes:
        head = terms.iri(subject).encode()
        parts = [self.statement(*statement) for statement in statements]
        if self.turtle and parts:
            return head + b"\n" + b"".join(parts)[:-2] + b".\n\n"
        return b"".join(head + part for part in parts)

    def affixes(self, predicate: str) -> tuple[bytes, bytes]:
        """Return what stands before and after a number that is this property's value."""
        if predicate in _IRI_VALUED:
            sample = self._value(IriObject(_IRI_VALUED[predicate] + ":0"))
        elif predicate.endswith(DECIMAL_PROPERTY_SUFFIXES):
            sample = self._value(Typed("0", "decimal"))
        else:
            sample = self._value(0)
        at = sample.rindex("0") if predicate in _IRI_VALUED else sample.index("0")
        before, after = self._opening(predicate) + sample[:at], sample[at + 1 :] + self._closing()
        return before.encode(), after.encode()

    def term(self, name: str) -> str:
        return name if self.turtle else terms.term(name)

    def _opening(self, predicate: str) -> str:
        if self.turtle:
            return "    a " if predicate == "rdf:type" else f"    {predicate} "
        return f" {terms.term(predicate)} "

    def _closing(self) -> str:
        return " ;\n" if self.turtle else " .\n"

    def _value(self, value: Value) -> str:
        if isinstance(value, IriObject):
            return terms.iri(value.name) if "/" in value.name else self.term(value.name)
        if isinstance(value, Typed):
            datatype = f"xsd:{value.datatype}" if self.turtle else f"<{XSD}{value.datatype}>"
            return f'"{value.text}"^^{datatype}'
        if self.turtle and isinstance(value, int):
            return str(value).lower()
        return terms.literal(value)


class EventPrinter:
    """Prints the events of one piece, block by block."""

    def __init__(self, syntax: Syntax, piece: str, properties: tuple[str, ...]) -> None:
        self._turtle = syntax.turtle
        has_event = f"> {syntax.term('midi:hasEvent')} "
        stems = (f"<{piece}/track", "/event", has_event, " .\n")
        self._texts = [stem.encode() for stem in stems] + _all_affixes(syntax, properties)
        self._decimal = np.array([name.endswith(DECIMAL_PROPERTY_SUFFIXES) for name in properties])

    def print(self, table: Integers, statements: list[bytes]) -> Iterator[bytes]:
        """Yield chunks of whole triples.

        `table` has a column per event. Its rows are the track, the index in the track, the start
        and stop of the event's ready-made `statements`, then each property's value or ABSENT.
        """
        texts = self._texts + statements
        bounds = np.cumsum([0, *map(len, texts)])
        text = np.frombuffer(b"".join(texts), np.uint8)
        first, stop = table[_FIRST_STATEMENT], table[_STOP_STATEMENT]
        offset = len(self._texts)
        needs = bounds[stop + offset] - bounds[first + offset] + (stop - first) * _LINE_BYTES
        reserve = int(needs.max()) + _EVENT_BYTES
        out = np.empty(_CHUNK_BYTES + reserve, np.uint8)
        done = 0
        while done < table.shape[1]:
            done, size = _print(table, done, text, bounds, self._decimal, self._turtle, out)
            yield out[:size].tobytes()


@cache
def _all_affixes(syntax: Syntax, properties: tuple[str, ...]) -> list[bytes]:
    return [affix for name in properties for affix in syntax.affixes(name)]


@intrinsic
def _copy(_: Any, target: Any, at: Any, source: Any, start: Any, stop: Any) -> Any:
    """`target[at:] = source[start:stop]` by memcpy; returns the position after the copy."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(index: int) -> Any:
            array = context.make_array(signature.args[index])(context, builder, arguments[index])
            return builder.gep(array.data, [arguments[index + 1]])

        count = builder.sub(arguments[4], arguments[3])
        cgutils.raw_memcpy(builder, address(0), address(2), count, 1)
        return builder.add(arguments[1], count)

    return types.intp(target, types.intp, source, types.intp, types.intp), generate


@kernel
def _digits(out: Bytes, at: int, value: int, width: int) -> int:
    """Write a number that is not negative, padded with zeros to `width`."""
    rest, count = np.uint64(value), 1
    while rest >= 10:
        rest //= np.uint64(10)
        count += 1
    count = max(count, width)
    rest = np.uint64(value)
    for place in range(at + count - 1, at - 1, -1):
        out[np.uint64(place)] = rest % np.uint64(10) + np.uint64(48)
        rest //= np.uint64(10)
    return at + count


@kernel
def _print(
    table: Integers,
    row: int,
    text: Bytes,
    bounds: Integers,
    decimal: NDArray[np.bool_],
    turtle: bool,
    out: Bytes,
) -> tuple[int, int]:
    """Print events from `row` until a chunk is full. Return the next row and the size."""
    at = 0
    statements = _FIRST_AFFIX + 2 * len(decimal)
    while row < table.shape[1] and at < _CHUNK_BYTES:
        track = at
        at = _copy(out, at, text, bounds[_TRACK_STEM], bounds[_TRACK_STEM + 1])
        track_end = _digits(out, at, table[_TRACK, row], np.int64(2))
        subject = _copy(out, track_end, text, bounds[_HAS_EVENT], bounds[_HAS_EVENT + 1])
        at = _copy(out, subject, out, track, track_end)
        at = _copy(out, at, text, bounds[_EVENT_STEM], bounds[_EVENT_STEM + 1])
        at = _digits(out, at, table[_INDEX, row], np.int64(4))
        out[at] = ord(">")
        subject_end = at + 1
        at = _copy(out, subject_end, text, bounds[_LINE_END], bounds[_LINE_END + 1])
        if turtle:
            at = _copy(out, at, out, subject, subject_end)
            out[at] = ord("\n")
            at += 1
            subject_end = subject

        for item in range(table[_FIRST_STATEMENT, row], table[_STOP_STATEMENT, row]):
            at = _copy(out, at, out, subject, subject_end)
            at = _copy(out, at, text, bounds[statements + item], bounds[statements + item + 1])
        for column in range(len(decimal)):
            value = table[_FIRST_PROPERTY + column, row]
            if value == ABSENT:
                continue
            affix = _FIRST_AFFIX + 2 * column
            at = _copy(out, at, out, subject, subject_end)
            at = _copy(out, at, text, bounds[affix], bounds[affix + 1])
            if value < 0:
                out[at] = ord("-")
                at, value = at + 1, -value
            fraction = value % DECIMAL_SCALE if decimal[column] else 0
            whole = value // DECIMAL_SCALE if decimal[column] else value
            at = _digits(out, at, whole, np.int64(1))
            if fraction:
                out[at] = ord(".")
                at = _digits(out, at + 1, fraction, np.int64(6))
                while out[at - 1] == ord("0"):
                    at -= 1
            at = _copy(out, at, text, bounds[affix + 1], bounds[affix + 2])
        if turtle:
            out[at - 2], out[at] = ord("."), ord("\n")
            at += 1
        row += 1
    return row, at
