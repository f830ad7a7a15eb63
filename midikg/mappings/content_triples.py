"""The graph of the music as N-Triples, and as MIDI2vec's edge list."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

import numpy as np

from midikg.analysis import note_groups
from midikg.analysis.content import ContentGraph
from midikg.analysis.motifs import families
from midikg.analysis.motifs.families import FAMILY_SHIFT, Family, family_of
from midikg.io.arrays import Array
from midikg.midi.names import note_name
from midikg.ontology.namespaces import BASE, NOTE, PROGRAM
from midikg.ontology.terms import describe, iri, literal, minted, piece_term, term

_CHUNK = 8192
_GROUP, _MOTIF = f"<{BASE}group/".encode(), f"<{BASE}motif/".encode()
_CORE = (families.TEMPO, families.PROGRAM, families.TIME_SIGNATURE)
PAPER_KINDS = ("notes", "program", "tempo", "time_signature")


def layer_triples(graphs: Iterable[ContentGraph], layer: str) -> Iterator[bytes]:
    """Yield the layer `notes` or `motifs` as N-Triples. Each node is also described, once."""
    return {"notes": _notes, "motifs": _motifs}[layer](graphs)


def core_iri(node: int) -> str:
    """Return the IRI of a tempo class, a program or a time signature."""
    family = family_of(node)
    first, *rest = family.values(node)
    if family is families.PROGRAM:
        return f"{PROGRAM}{first}"
    return minted(family.name, f"{first}-{2 ** rest[0]}" if rest else first)


def node_iri(node: int) -> str:
    """Return the IRI of any node but a note group."""
    return core_iri(node) if family_of(node) in _CORE else minted("motif", f"{node:016x}")


def node_words(graph: ContentGraph, piece: str, node: int) -> tuple[str, str]:
    """Return the IRI and the label of one of a piece's nodes."""
    family = family_of(node)
    if family is not families.NOTE_GROUP:
        return node_iri(node), family.label(node)
    nodes, _, groups = graph.edges[piece]
    group = groups[_between(nodes, family, family.code + 1) == node]
    pitches = " ".join(map(note_name, note_groups.group_pitches(group)[1].tolist()))
    seconds = note_groups.duration_classes(group)[0] / 10
    velocity = _velocity_words(note_groups.velocity_classes(group)[0])
    address = minted("group", f"{int(note_groups.group_hashes(group)[0]):016x}")
    return address, f"{pitches} for about {seconds} s, {velocity}"


def _velocity_words(tenths: int) -> str:
    return f"velocity about {12.7 * tenths:.0f}"


def _between(nodes: Array, first: Family, stop_code: int) -> Array:
    bounds = first.code << FAMILY_SHIFT, stop_code << FAMILY_SHIFT
    return nodes[slice(*np.searchsorted(nodes, bounds))]


def _core_nodes(graph: ContentGraph, piece: str) -> list[int]:
    return _between(graph.edges[piece].nodes, families.TEMPO, families.NOTE_GROUP.code).tolist()


def _hex(ids: Array) -> Array:
    return np.frombuffer(ids.astype(">u8").tobytes().hex().encode(), "S16")


def _lines(*columns: Array | bytes) -> bytes:
    """Return a line for each row of columns of text; plain bytes repeat on every line."""
    arrays = [np.asarray(column) for column in columns]
    rows = np.empty(max(a.size for a in arrays if a.ndim), [("", a.dtype) for a in arrays])
    for name, array in zip(rows.dtype.names or (), arrays, strict=True):
        rows[name] = array
    # Shorter texts are padded with zero bytes, which nothing else here holds.
    return rows.tobytes().replace(b"\0", b"")


def _edges(piece: str, predicate: str, stem: bytes, ids: Array) -> bytes:
    return _lines(f"{piece_term(piece)} {term(predicate)} ".encode() + stem, _hex(ids), b"> .\n")


class _Described:
    """The keys of the nodes that were described, in 8 bytes each."""

    def __init__(self) -> None:
        self._keys = np.empty(0, np.int64)

    def news(self, keys: Array) -> Iterator[Array]:
        """Yield, in chunks, the first place of each key that was not met before."""
        keys, firsts = np.unique(keys.view(np.int64), return_index=True)
        places = np.searchsorted(self._keys, keys)
        is_new = places == np.searchsorted(self._keys, keys, side="right")
        self._keys, firsts = np.insert(self._keys, places[is_new], keys[is_new]), firsts[is_new]
        return (firsts[start : start + _CHUNK] for start in range(0, len(firsts), _CHUNK))


def _notes(graphs: Iterable[ContentGraph]) -> Iterator[bytes]:
    durations, velocities, described = set[int](), set[int](), _Described()
    kind = f"> {term('rdf:type')} {term('mk:NoteGroup')} .\n".encode()
    for graph in graphs:
        for piece in graph.pieces:
            if len(groups := graph.edges[piece].groups):
                yield _edges(piece, "mk:hasNoteGroup", _GROUP, note_groups.group_hashes(groups))
        held = np.concatenate([edges.groups for edges in graph.edges.values()])
        for new in described.news(note_groups.group_hashes(held)):
            groups = held[new]
            names = _hex(note_groups.group_hashes(groups))
            rows, pitches = note_groups.group_pitches(groups)
            duration = note_groups.duration_classes(groups)
            velocity = note_groups.velocity_classes(groups)
            yield _lines(_GROUP, names, kind)
            yield _attribute(names[rows], "mk:hasPitch", NOTE, pitches)
            yield _attribute(names, "mk:hasDurationClass", BASE + "duration/", duration)
            yield _attribute(names, "mk:hasVelocityClass", BASE + "velocity/", velocity)
            durations.update(duration.tolist())
            velocities.update(velocity.tolist())
    lines = []
    for tenths in sorted(durations):
        facts = (
            ("rdf:type", term("mk:DurationClass")),
            ("rdfs:label", literal(f"about {tenths / 10} s")),
        )
        lines += describe(iri(minted("duration", tenths)), *facts)
    for tenths in sorted(velocities):
        facts = (
            ("rdf:type", term("mk:VelocityClass")),
            ("rdfs:label", literal(_velocity_words(tenths))),
        )
        lines += describe(iri(minted("velocity", tenths)), *facts)
    yield "".join(lines).encode()


def _attribute(names: Array, predicate: str, stem: str, values: Array) -> bytes:
    distinct, index = np.unique_inverse(values)
    endings = np.array([b"%d> .\n" % value for value in distinct.tolist()])
    return _lines(_GROUP, names, f"> {term(predicate)} <{stem}".encode(), endings[index])


@cache
def _motif_template(family: Family) -> str:
    facts = ("rdf:type", term("mk:Motif")), ("mk:motifFamily", _family_term(family))
    return "".join(describe(f"{_MOTIF.decode()}{{0:016x}}>", *facts, ("rdfs:label", "{1}")))


def _family_term(family: Family) -> str:
    return iri(minted("motif-family", family.name))


def _motifs(graphs: Iterable[ContentGraph]) -> Iterator[bytes]:
    first, last = families.MOTIF_FAMILIES[0], families.MOTIF_FAMILIES[-1]
    used, described = set(), _Described()
    for graph in graphs:
        held = [_between(edges.nodes, first, last.code + 1) for edges in graph.edges.values()]
        for piece, nodes in zip(graph.pieces, held, strict=True):
            if len(nodes):
                yield _edges(piece, "mk:hasMotif", _MOTIF, nodes)
        for new in described.news(nodes := np.concatenate(held)):
            lines = []
            for node in nodes[new].tolist():
                family = family_of(node)
                used.add(family.code)
                lines.append(_motif_template(family).format(node, literal(family.label(node))))
            yield "".join(lines).encode()
    for family in (families.FAMILIES[code] for code in sorted(used)):
        facts = ("rdf:type", term("mk:MotifFamily")), ("rdfs:label", literal(family.name))
        yield "".join(describe(_family_term(family), *facts)).encode()


def paper_edges(
    graph: ContentGraph, kinds: Collection[str] = PAPER_KINDS
) -> tuple[list[str], Array, Array]:
    """Return the node names, sources and targets of MIDI2vec's graph, pieces first.

    Pieces are named by MD5, and other nodes as in the paper: `tempo-11`, `ts-4/4`, `note-57`.
    """
    numbers = {piece: row for row, piece in enumerate(graph.pieces)}
    pairs = []
    for row, piece in enumerate(graph.pieces):
        for node in _core_nodes(graph, piece):
            family = family_of(node)
            if family.name.replace("-", "_") in kinds:
                first, *rest = family.values(node)
                name = f"ts-{first}/{2 ** rest[0]}" if rest else f"{family.name}-{first}"
                pairs.append((row, numbers.setdefault(name, len(numbers))))
    names, edges = list(numbers), [np.array(pairs, np.int64).reshape(-1, 2).T]
    if "notes" in kinds:
        held = [edges.groups for edges in graph.edges.values()]
        groups = np.concatenate(held)
        hashes = note_groups.group_hashes(groups)
        hashes, firsts, index = np.unique(hashes, return_index=True, return_inverse=True)
        groups, rows = groups[firsts], len(names) + np.arange(len(hashes))
        owners = np.repeat(np.arange(len(graph)), list(map(len, held)))
        edges.append(np.stack([owners, rows[index]]))
        names += [f"group-{name:016x}" for name in hashes.tolist()]
        holders, pitches = note_groups.group_pitches(groups)
        for stem, sources, values in (
            ("note", rows[holders], pitches),
            ("duration", rows, note_groups.duration_classes(groups)),
            ("velocity", rows, note_groups.velocity_classes(groups)),
        ):
            distinct, index = np.unique_inverse(values)
            edges.append(np.stack([sources, len(names) + index]))
            names += [f"{stem}-{value}" for value in distinct.tolist()]
    sources, targets = np.concatenate(edges, axis=1)
    return names, sources, targets
