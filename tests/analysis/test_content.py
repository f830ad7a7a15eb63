import hashlib
import io
import random

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.analysis.content import ContentGraph
from midikg.analysis.motifs.families import (
    FAMILY_SHIFT,
    MOTIF_FAMILIES,
    MOTIF_VERSION,
    NOTE_GROUP,
    family_of,
)
from midikg.analysis.motifs.fields import FIELDS
from midikg.analysis.motifs.lift import MAX_PER_FAMILY
from midikg.analysis.packed_edges import FAMILY_COUNT, are_learned, columns_of
from midikg.errors import InputError
from midikg.kg.syntax import to_rdflib
from midikg.mappings.content_triples import (
    layer_triples,
    node_words,
    paper_edges,
)
from midikg.midi.score import read
from midikg.ontology.namespaces import PIECE
from midikg.predict.edge_matrix import EdgeMatrix
from tests.predict.pieces import lift, packed, played, save
from tests.songs import STYLES, song

LAYERS = ("notes", "motifs")


def labels_of(graph, family):
    [(piece, edges)] = graph.edges.items()
    return {
        node_words(graph, piece, node)[1]: repeats
        for node, repeats in zip(edges.nodes.tolist(), edges.repeats.tolist(), strict=True)
        if family_of(node).name == family
    }


def lines_of(graph, layer):
    return b"".join(layer_triples([graph], layer)).splitlines()


def test_notes_within_10_ms_form_a_group_with_the_papers_classes():
    notes = [(0, 100, 57, 60, 0), (10, 349, 69, 100, 1), (11, 350, 72, 127, 0)]

    assert labels_of(lift(played(notes)), "note-group").keys() == {
        "A3 A4 for about 0.3 s, velocity about 76",
        "C5 for about 0.4 s, velocity about 127",
    }


def test_equal_groups_are_one_node_in_every_piece():
    one = played([(0, 200, 60, 64, 0), (0, 200, 64, 64, 0), (500, 200, 50, 64, 0)])
    other = played([(900, 210, 64, 66, 3), (903, 190, 60, 62, 4)])

    names, sources, targets = paper_edges(lift(one, other), ["notes"])

    [shared] = set(targets[sources == 0]) & set(targets[sources == 1])
    attributes = {names[target] for target in targets[sources == shared]}
    assert attributes == {"note-60", "note-64", "duration-2", "velocity-5"}


def test_the_papers_variants_drop_drums_late_groups_and_motifs():
    file = played([(0, 100, 60, 64, 0), (0, 100, 36, 64, 9), (500, 100, 62, 64, 0)])

    graph = lift(file, motifs=False, drums=False, first_groups=1)

    assert [label.split(" for")[0] for label in labels_of(graph, "note-group")] == ["C4"]
    assert not lines_of(graph, "motifs")


def test_every_tempo_and_time_signature_is_kept():
    metas = [
        (0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(114))),
        (100, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(125))),
        (0, mido.MetaMessage("time_signature", numerator=3, denominator=4)),
        (1500, mido.MetaMessage("time_signature", numerator=6, denominator=8)),
    ]

    graph = lift(played([(0, 100, 60, 64, 0), (0, 100, 36, 64, 9)], metas))

    assert labels_of(graph, "tempo").keys() == {"about 110 bpm", "about 130 bpm"}
    assert labels_of(graph, "time-signature").keys() == {"3/4 time", "6/8 time"}
    assert labels_of(graph, "program") == {"Acoustic Grand Piano": 1}


def test_motifs_say_what_is_played_and_stay_within_a_part():
    tune = [(500 * beat, 450, pitch, 80, 0) for beat, pitch in enumerate([60, 62, 64, 60] * 2)]
    bass = [(0, 1900, 36, 80, 1), (2000, 1900, 43, 80, 1)]
    snare = [(500 * beat, 50, 38, 80, 9) for beat in (1, 3, 5, 7)]

    graph = lift(played(tune + bass + snare))

    assert labels_of(graph, "intervals-2") == {
        "line: major 2nd up, major 2nd up": 2,
        "line: major 2nd up, major 3rd down": 2,
        "line: major 3rd down, repeat": 1,
        "line: repeat, major 2nd up": 1,
    }
    assert labels_of(graph, "drum-rhythm") == {"snare bar: .... x... .... x...": 2}
    assert labels_of(graph, "degrees-3")["line: do re mi"] == 2
    assert labels_of(graph, "top-shape")["top voice: 2nd up, 2nd up, 3rd down"] == 2
    assert sum("last heard 1 bar earlier" in label for label in labels_of(graph, "form")) == 1


def test_every_edge_is_an_exported_triple_and_every_node_is_described():
    graph = lift(*(song(style, bars=4) for style in STYLES))
    rdf = to_rdflib(chunk for layer in LAYERS for chunk in layer_triples([graph], layer))

    exported = {(str(s), str(o)) for s, _, o in rdf if s.startswith(PIECE)}
    walked = {
        (PIECE + piece, node_words(graph, piece, node)[0])
        for piece, edges in graph.edges.items()
        for node in edges.nodes.tolist()
        if node >> FAMILY_SHIFT >= NOTE_GROUP.code
    }
    assert walked == exported
    assert {node for _, node in walked} <= {str(subject) for subject in rdf.subjects()}


@pytest.mark.parametrize("layer", LAYERS)
def test_an_export_in_many_batches_gives_each_triple_once(layer):
    graph = lift(*(song("waltz", seed, bars=4) for seed in range(4)))
    whole = lines_of(graph, layer)

    chunks = layer_triples((graph.take([piece]) for piece in graph.pieces), layer)

    assert sorted(b"".join(chunks).splitlines()) == sorted(whole) == sorted(set(whole))


def test_embedded_text_changes_no_edge():
    worded = mido.MidiFile(file=io.BytesIO(song()))
    for track, name in zip(worded.tracks, ("Bach", "Bass", "Melody", "Drums"), strict=True):
        track.insert(0, mido.MetaMessage("track_name", name=name))
        track.insert(2, mido.MetaMessage("lyrics", text="la la"))

    plain, named = lift(song(), save(worded)).edges.values()

    assert all(map(np.array_equal, plain, named))


def test_node_ids_change_only_with_the_motif_version():
    graph = ContentGraph.lift([read(song("blues"))])
    ranges = [
        (f.code, [(FIELDS[n].low, FIELDS[n].high) for n, _ in f.fields]) for f in MOTIF_FAMILIES
    ]

    digest = hashlib.md5(
        graph.edges[graph.pieces[0]].nodes.tobytes() + repr(ranges).encode()
    ).hexdigest()

    assert (MOTIF_VERSION, digest[:8]) == (4, "5a5591ee")


def test_every_family_fits_in_an_id_and_every_small_value_has_words():
    for family in MOTIF_FAMILIES:
        assert sum(FIELDS[name].bits for name, _ in family.fields) <= FAMILY_SHIFT
    for field in FIELDS.values():
        assert all(map(field.words, range(field.low, min(field.high, 500) + 1)))


def test_a_long_piece_keeps_a_bounded_number_of_motifs():
    chance = random.Random(0)
    notes = [(100 * step, 90, chance.randrange(40, 90), 80, 0) for step in range(3000)]

    assert len(labels_of(lift(played(notes)), "intervals-3")) == MAX_PER_FAMILY


NOTES = st.tuples(
    st.sampled_from([0, 1, 250, 500, 10**8]),
    st.sampled_from([0, 1, 500, 10**8]),
    st.integers(0, 127),
    st.integers(1, 127),
    st.sampled_from([0, 1, 9]),
)


@given(st.lists(NOTES, max_size=12), st.integers(1, 255), st.sampled_from([1, 4, 2**20]))
def test_any_notes_give_ascending_nodes_with_labels(notes, numerator, denominator):
    metre = mido.MetaMessage("time_signature", numerator=numerator, denominator=denominator)

    graph, [stored] = lift(file := played(notes, [(0, metre)])), packed(file).values()

    [nodes] = (edges.nodes for edges in graph.edges.values())
    assert (np.diff(nodes) > 0).all()
    assert stored.is_silent == (not notes)
    learned = nodes[are_learned(nodes)]
    unpacked = EdgeMatrix.unpack([stored], np.ones(FAMILY_COUNT))
    assert unpacked.columns.tolist() == np.unique(columns_of(learned)).tolist()
    assert all(line.endswith(b" .") for layer in LAYERS for line in lines_of(graph, layer))


def test_odd_files_lift_and_export(corpora):
    scores = []
    for path in sorted((corpora / "odd-midi").rglob("*.mid")):
        try:
            scores.append(read(path.read_bytes()))
        except InputError:
            continue

    graph = ContentGraph.lift(scores)

    assert len(graph) > 70
    assert len(to_rdflib(layer_triples([graph], "notes"))) == len(lines_of(graph, "notes"))
    assert lines_of(graph, "notes") and lines_of(graph, "motifs")
