"""The table of all that is known, a row for each path; and what its user has changed in it."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from midikg.analysis.analysers import ANALYSERS
from midikg.errors import InputError
from midikg.io.tables import Table
from midikg.io.tables.cells import cell_text
from midikg.model.claims import SOURCES, Claim, PieceId
from midikg.model.decisions import Decision, cell_stamp
from midikg.model.fields import CREDIT_FIELDS
from midikg.model.pieces import marked_facts, marked_terms
from midikg.model.resolver import REVIEW
from midikg.ontology.namespaces import PIECE
from midikg.storage.collection import Collection
from midikg.storage.label_rows import PATH, Row

# It holds a hash of each filled cell as it was written, so that edits can be told from the rest.
AS_WRITTEN = "as_written"
_LINKS = ("encodes", "encodes_part_of", "encodes_label")
_OTHERS = ("piece", "unsure", *_LINKS, "version_group", AS_WRITTEN)
# Leads the name of one of our columns if a field has that name too.
_OURS = "midikg_"
_WHOLE, _DECIMAL = re.compile(r"0|-?[1-9]\d{0,14}"), re.compile(r"-?(0|[1-9]\d{0,7})\.\d{0,5}[1-9]")


def table_columns(collection: Collection) -> dict[str, dict[PieceId, Any]]:
    """Return every column but the path, each with the pieces that have a value in it."""
    facts, fields = collection.facts, list(dict.fromkeys([*CREDIT_FIELDS, *collection.fields]))
    columns: dict[str, dict[PieceId, Any]] = {}
    marks = defaultdict(list)

    def add(name: str, cells: dict[PieceId, Any]) -> None:
        columns[_OURS + name if name in fields else name] = cells

    add("piece", {piece: PIECE + piece for piece in collection.paths})
    for name in fields:
        cells = facts.asserted.get(name, {})
        texts = {piece: _joined(claims) for piece, claims in cells.items()}
        columns[name] = _as_numbers(texts)
        add(f"{name}_source", {piece: claims[0].source for piece, claims in cells.items()})
        for piece, text in texts.items():
            marks[piece].append(_mark(name, text, cells[piece][0].source))

    unsure = (c for c in facts.suggested if c.piece not in facts.asserted.get(c.field, ()))
    doubts = [(c.piece, f"{c.field}: {c.value} ({c.confidence:.0%})") for c in unsure]
    doubts += [
        (x.source, f"encodes: {x.target_label} ({x.score:.0%})")
        for x in facts.links
        if x.status == "review"
    ]
    add("unsure", _gathered(doubts, "; "))
    links = [link for link in facts.links if link.status == "accepted"]
    add("encodes", _gathered((x.source, x.target) for x in links if x.relation == "same"))
    add("encodes_part_of", _gathered((x.source, x.target) for x in links if x.relation == "part"))
    add("encodes_label", _gathered((x.source, x.target_label) for x in links))
    add("version_group", _version_groups(collection))
    for name, cells in _musical_facts(collection).items():
        add(name, cells)
    add(AS_WRITTEN, {piece: " ".join(["h", *marks[piece]]) for piece in collection.paths})
    return columns


def _joined(claims: Iterable[Claim]) -> str:
    return "|".join(claim.value for claim in claims)


def _gathered(pairs: Iterable[tuple[PieceId, str]], separator: str = "|") -> dict[PieceId, str]:
    found = defaultdict(list)
    for piece, text in dict.fromkeys(pairs):
        found[piece].append(text)
    return {piece: separator.join(texts) for piece, texts in found.items()}


def _as_numbers(texts: dict[PieceId, str]) -> dict[PieceId, Any]:
    """Make numbers of a column that holds nothing else, if each is written as a number would be."""
    if not all(_WHOLE.fullmatch(text) or _DECIMAL.fullmatch(text) for text in texts.values()):
        return texts
    return {piece: float(text) if "." in text else int(text) for piece, text in texts.items()}


def _version_groups(collection: Collection) -> dict[PieceId, str]:
    groups = collection.versions.group_of
    return {piece: collection.paths[group[0]][0] for piece, group in groups.items()}


def _fact_column(term: str) -> str | None:
    prefix, _, name = term.partition(":")
    return re.sub("[A-Z]", lambda found: "_" + found[0].lower(), name) if prefix == "mk" else None


def _fact_columns() -> dict[str, str]:
    terms = (
        term for it in ANALYSERS if not it.makes_arrays for _, term in marked_terms(it.result_type)
    )
    return {term: column for term in terms if (column := _fact_column(term))}


def _musical_facts(collection: Collection) -> dict[str, dict[PieceId, Any]]:
    names = _fact_columns()
    columns: dict[str, dict[PieceId, Any]] = {column: {} for column in names.values()}
    for analyser in ANALYSERS:
        if not analyser.makes_arrays and marked_terms(analyser.result_type):
            for piece, result in collection.analysis(analyser).items():
                for _, term, values in marked_facts(result):
                    if values and term in names:
                        value = values[0] if len(values) == 1 else "|".join(map(str, values))
                        columns[names[term]][piece] = (
                            round(value, 2) if isinstance(value, float) else value
                        )
    return columns


def _mark(name: str, text: str, source: str) -> str:
    plain = " ".join(unicodedata.normalize("NFC", cell_text(text)).split()).removesuffix(".0")
    return format(zlib.crc32(f"{name}\0{plain}\0{source}".encode(errors="replace")), "08x")


def is_piece_table(table: Table) -> bool:
    """Whether `table` wrote this, even if its user has since deleted some columns."""
    if AS_WRITTEN.replace("_", " ") in table.columns:
        raise InputError(
            "the headings of this table from `midikg table` were reworded, so your edits cannot "
            f"be told from midikg's values; restore them, such as {AS_WRITTEN} and title_source"
        )
    pieces = (row.get(_own("piece", table.columns), "") for row in table.rows)
    has_sources = any(name.endswith("_source") for name in table.columns)
    return AS_WRITTEN in table.columns or (has_sources and any(p.startswith(PIECE) for p in pieces))


def _own(name: str, columns: Container[str]) -> str:
    return _OURS + name if _OURS + name in columns else name


@dataclass
class Edits:
    """The cells to state: those that were `changed`, and stated ones that the project lacks.

    `blanks` no longer state anything. Deleting a value `withdraws` it if a table stated it, and
    else `rejects` it. Each `emptied` cell has the hashes of what its row held when it was written.
    """

    fields: list[str]
    changed: list[Row] = field(default_factory=list)
    lacking: list[Row] = field(default_factory=list)
    blanks: set[tuple[PieceId, str]] = field(default_factory=set)
    withdraws: set[tuple[PieceId, str]] = field(default_factory=set)
    rejects: list[Decision] = field(default_factory=list)
    emptied: dict[tuple[PieceId, str], set[str]] = field(default_factory=dict)


def read_edits(collection: Collection, columns: Sequence[str], rows: Sequence[Row]) -> Edits:
    """Find the cells that the user has changed, or confirmed by setting their source to stated."""
    sources = (f"{name}_source" for name in {*columns, *CREDIT_FIELDS, *collection.fields})
    ours = {_own(name, columns) for name in (*_OTHERS, *_fact_columns().values(), *sources)}
    edits = Edits([name for name in columns if name not in ours and name != PATH])
    facts, withdrawn = collection.facts, set(collection.withdrawn_cells)
    changed, restated = (defaultdict[int, dict[str, str]](dict) for _ in range(2))
    for place, row in enumerate(rows):
        written = set(row.cells.get(_own(AS_WRITTEN, columns), "").lower().split())
        for name in edits.fields:
            text, now = row.cells[name], facts.asserted.get(name, {}).get(row.piece, ())
            source = row.cells.get(_own(f"{name}_source", columns), "").lower()
            marks = written or _marks_from(collection, row.piece, name)
            tried = ["stated"] if source == "stated" else SOURCES
            was = next((it for it in tried if _mark(name, text, it) in marks), None)
            if text and was is None:
                changed[place][name] = text
            elif was == "stated":
                # Another project lacks it; in this one, a later label must not be undone.
                is_withdrawn = row.piece + _mark(name, text, "stated") in withdrawn
                if row.piece not in facts.stated.get(name, ()) and not is_withdrawn:
                    restated[place][name] = text
            else:
                edits.blanks.add((row.piece, name))
                if not text:
                    edits.emptied[row.piece, name] = written
                    if now and was_written(now, marks):
                        _delete(edits, now, facts.tabled(row.piece, name))
    edited = {(rows[place].piece, name) for place in changed for name in changed[place]}
    empty = dict.fromkeys(edits.fields, "")
    for place, (piece, line, _) in enumerate(rows):
        if cells := changed.get(place):
            edits.changed.append(Row(piece, line, empty | cells))
        if cells := {k: v for k, v in restated[place].items() if (piece, k) not in edited}:
            edits.lacking.append(Row(piece, line, empty | cells))
    edits.blanks -= edited
    edits.withdraws -= edited
    edits.emptied = {cell: marks for cell, marks in edits.emptied.items() if cell not in edited}
    edits.rejects = [it for it in edits.rejects if (it.piece, it.field) not in edited]
    return edits


def was_written(claims: Sequence[Claim], marks: Container[str]) -> bool:
    """Whether a cell held these values. What is not stated may have had another source then."""
    is_stated = claims[0].source == "stated"
    sources = (it for it in SOURCES if (it == "stated") == is_stated)
    return any(_mark(claims[0].field, _joined(claims), it) in marks for it in sources)


def withdrawal(claims: Sequence[Claim]) -> str:
    """Return what lets an older table's copy of a stated cell be known, without its text."""
    return claims[0].piece + _mark(claims[0].field, _joined(claims), "stated")


def _marks_from(collection: Collection, piece: PieceId, name: str) -> set[str]:
    """Without the hashes, a cell counts as unchanged if some source still gives its value."""
    facts = collection.facts
    found: Mapping[str, Sequence[Claim]] = {
        "asserted": facts.asserted.get(name, {}).get(piece, ()),
        **{claim.value: [claim] for claim in facts.standing.get(name, {}).get(piece, ())},
    }
    return {_mark(name, _joined(claims), claims[0].source) for claims in found.values() if claims}


def _delete(edits: Edits, claims: Sequence[Claim], tabled: Sequence[Claim]) -> None:
    piece, name = claims[0].piece, claims[0].field
    if all(it.source == "stated" and it.origin != REVIEW for it in claims):
        edits.withdraws.add((piece, name))
        return
    # A label that a reviewer has overruled must not come back when the correction goes.
    for value in dict.fromkeys(it.value for it in (*claims, *tabled)):
        edits.rejects.append(Decision(piece, name, value, "rejected", cell=cell_stamp(tabled)))
