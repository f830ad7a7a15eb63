import random

import numpy as np
import pyarrow.parquet
import pytest

from midikg.embed.edge_lists import read_edge_list, write_edge_list
from midikg.embed.graph import Graph
from midikg.embed.link_models import LinkModel, hold_out
from midikg.embed.settings import LinkSettings, Settings
from midikg.embed.sources import embed
from midikg.embed.triples import Triples
from midikg.embed.vectors import Vectors, check_output
from midikg.errors import InputError
from midikg.ontology.namespaces import RDF
from tests.embed.graphs import community_edges, purity

EX = "http://example.org/"
SMALL = Settings(dimensions=16, walks=40)
SOURCES, TARGETS, LABELS = community_edges()
NODES = [f"{EX}n{node}" for node in range(len(LABELS))]
KNOWS = [f":n{a} :knows :n{b} ." for a, b in zip(SOURCES, TARGETS, strict=True)]


def turtle(folder, statements):
    path = folder / "graph.ttl"
    path.write_text(f"@prefix : <{EX}> .\n" + "\n".join(statements))
    return path


def test_rdf_vectors_do_not_depend_on_triple_order_or_blank_labels(tmp_path):
    statements = KNOWS + [f":n{i} :likes [ :list (:n{i + 1} :n0) ], [] ." for i in range(30)]
    first = embed(turtle(tmp_path, statements), SMALL).vectors
    random.Random(0).shuffle(statements)
    second = embed(turtle(tmp_path, [*statements, *KNOWS[:9], ':n1 :name "x" .']), SMALL).vectors

    assert first.names == second.names == sorted([*NODES, f"{RDF}nil"])
    assert first.values.tobytes() == second.values.tobytes()
    assert purity(first.take(NODES).values, LABELS) > 0.9


def test_predicates_can_be_included_or_left_out(tmp_path):
    plain = embed(turtle(tmp_path, KNOWS), SMALL).vectors
    typed = turtle(tmp_path, KNOWS + [f":n{i} a :C{label} ." for i, label in enumerate(LABELS)])

    assert f"{EX}C0" in embed(typed, SMALL).vectors.names
    for choice in {"exclude": ["rdf:type"]}, {"include": [f"<{EX}knows>"]}:
        assert np.array_equal(embed(typed, SMALL, **choice).vectors.values, plain.values)


def test_a_mistyped_predicate_is_refused_with_the_likely_one(tmp_path):
    with pytest.raises(InputError, match=f"closest is {EX}knows"):
        embed(turtle(tmp_path, KNOWS), SMALL, exclude=[f"{EX}know"])


def test_rdf_of_literals_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="nothing to embed"):
        embed(turtle(tmp_path, [':a :name "A" .']))


@pytest.mark.parametrize("weights", [None, [0.1, 2, 1e-7]])
@pytest.mark.parametrize("name", ["g.edgelist", "g.edgelist.gz"])
def test_edge_lists_read_back_unchanged(tmp_path, name, weights):
    names = ["Antonín Dvořák", "http://example.org/a#b", "ts-4/4"]
    graph = Graph.from_edges([0, 1, 2], [1, 2, 2], weights, node_count=3)

    write_edge_list(tmp_path / name, names, graph)
    found, back = read_edge_list(tmp_path / name)

    assert found == names
    for ours, theirs in zip(graph.edges(), back.edges(), strict=True):
        assert np.array_equal(ours, theirs)


def test_a_folder_as_midi2vec_writes_it_is_one_graph(tmp_path):
    (tmp_path / "program.edgelist").write_text("a program/0\r\na program/0\r\nb program/0")
    (tmp_path / "tempo.edgelist").write_text("# tempos\n\na tempo:12\n")
    (tmp_path / "names.csv").write_text("id,filename\n")

    embedding = embed(tmp_path, SMALL)

    assert embedding.vectors.names == ["a", "b", "program/0", "tempo:12"]
    assert len(read_edge_list(tmp_path)[1].edges()[0]) == 3


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("Intro\tSuite 1\nIntro\tSuite 2\n", [("Intro", "Suite 1", 1), ("Intro", "Suite 2", 1)]),
        ("Suite 1\tLast air\t2.5\n", [("Last air", "Suite 1", 2.5)]),
        ('"Suite 1"  Air 2\n', [("Air", "Suite 1", 2)]),
        (
            "source,target\nAir,Last air\nAir,Suite 1\nA,B\n",
            [("A", "B", 1), ("Air", "Last air", 1), ("Air", "Suite 1", 1)],
        ),
        ("0 1 {}\n1 2 {'kind': 'a b', 'weight': 3}\n", [("0", "1", 1), ("1", "2", 3)]),
        ("0,1,{'weight': np.float64(0.5)}\n", [("0", "1", 0.5)]),
        ("a b,c\nb,c d\ne f\n", [("a", "b,c", 1), ("b,c", "d", 1), ("e", "f", 1)]),
        ("a b 2\na c 0\n", [("a", "b", 2)]),
    ],
)
def test_edge_lists_are_read_as_other_tools_write_them(tmp_path, caplog, text, edges):
    (tmp_path / "g.edgelist").write_text(text)
    names, graph = read_edge_list(tmp_path / "g.edgelist")
    sources, targets, weights = graph.edges()
    weights = np.ones(len(sources)) if weights is None else weights
    assert [
        (names[a], names[b], w) for a, b, w in zip(sources, targets, weights, strict=True)
    ] == edges
    assert ("line 2" in caplog.text) == text.endswith(" 0\n")


def test_lines_that_commas_and_spaces_both_divide_are_refused(tmp_path):
    (tmp_path / "g.edgelist").write_text("Intro,Suite 1\nIntro,Suite 2\n")
    with pytest.raises(InputError, match="put tabs"):
        read_edge_list(tmp_path / "g.edgelist")


@pytest.mark.parametrize(
    ("name", "fault"),
    [("g.ttl", f"<{EX}a#b#c>"), *(("g.nt", it) for it in (f"<{EX}a#b#c>", "<a b>", '"open', "x"))],
)
def test_one_bad_triple_is_left_out_with_a_warning(tmp_path, caplog, name, fault):
    objects = [f"<{EX}b>", fault, f"<{EX}c>", f"<{EX}d>"]
    (tmp_path / name).write_text("".join(f"<{EX}a> <{EX}p> {it} .\n" for it in objects))
    assert embed(tmp_path / name, SMALL).vectors.names == [EX + node for node in "abcd"]
    assert "left out the" in caplog.text


def test_a_file_that_is_mostly_not_rdf_is_refused(tmp_path):
    (tmp_path / "g.nt").write_text(f"<{EX}a> <{EX}p> <{EX}b> .\n" + "plain words.\n" * 3)
    with pytest.raises(InputError, match="not valid N-Triples"):
        embed(tmp_path / "g.nt", SMALL)


@pytest.mark.parametrize(
    "line", ["lonely", "a b heavy", "a b 1 2", "a b -1", "a b nan", "a b 1 {}"]
)
def test_a_bad_edge_is_refused_by_line(tmp_path, line):
    (tmp_path / "g.edgelist").write_text(f"a b\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        embed(tmp_path / "g.edgelist")


def keyed():
    return pytest.importorskip("gensim.models").KeyedVectors


def read_parquet(path):
    table = pyarrow.parquet.read_table(path).to_pydict()
    return Vectors(table["name"], np.array(table["vector"], np.float32)).to_gensim()


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("v.kv", lambda path: keyed().load(path)),
        ("v.txt", lambda path: keyed().load_word2vec_format(path)),
        ("v.vec.gz", lambda path: keyed().load_word2vec_format(path)),
        ("v.bin", lambda path: keyed().load_word2vec_format(path, binary=True)),
        ("v.parquet", read_parquet),
    ],
)
def test_exported_vectors_open_exactly_in_their_own_tools(tmp_path, name, read):
    vectors = Vectors(["b", "Fauré", EX], np.random.default_rng(0).random((3, 7), np.float32))

    vectors.write(tmp_path / name)
    back = read(str(tmp_path / name))

    assert back.index_to_key == vectors.names
    assert np.array_equal(back.vectors, vectors.values)
    assert len(list(tmp_path.iterdir())) == 1


def test_vectors_that_a_format_cannot_hold_leave_no_file(tmp_path):
    with pytest.raises(InputError, match="parquet"):
        Vectors(["two words", "two_words"], np.ones((2, 2), np.float32)).write(tmp_path / "v.txt")
    with pytest.raises(InputError, match="cannot tell the format"):
        check_output(tmp_path / "v.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("model", "columns"), [("DistMult", 16), ("rotate", 32)])
def test_pykeen_models_embed_and_rank_held_out_triples(tmp_path, model, columns):
    settings = LinkSettings(model, dimensions=16, epochs=15, learning_rate=0.05)

    embedding = embed(turtle(tmp_path, KNOWS), settings)

    ranks, vectors = embedding.ranks, embedding.vectors.take(NODES).values
    assert vectors.shape == (200, columns)
    assert purity(vectors, LABELS) > 0.6
    assert ranks.hits_at_1 <= ranks.hits_at_3 <= ranks.hits_at_10
    assert ranks.mrr > 0.05  # guessing among 200 gives 0.03


def test_held_out_triples_take_no_entity_or_relation_with_them():
    rows = np.unique(np.random.default_rng(0).integers(40, size=(90, 3)), axis=0)

    known, held = hold_out(rows, 20, seed=0)

    assert len(held) == 20
    assert np.array_equal(np.unique(np.r_[known, held], axis=0), rows)
    assert set(known[:, ::2].flat) == set(rows[:, ::2].flat)
    assert set(known[:, 1]) == set(rows[:, 1])


def test_an_unknown_model_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match="RotatE"):
        embed(turtle(tmp_path, KNOWS), LinkSettings("Rotate3000"))


def test_ranks_among_given_tails_are_filtered():
    rows = np.unique(np.random.default_rng(0).integers(20, size=(150, 3)) % [20, 1, 20], axis=0)
    tails = np.arange(10, 20)
    known, held = hold_out(rows, 30, seed=0)
    held, known = held[held[:, 2] >= 10], np.r_[known, held[held[:, 2] < 10]]
    model = LinkModel(Triples(NODES[:20], ["r"], known), LinkSettings("DistMult", 8, epochs=1))
    true, places = {(head, tail) for head, _, tail in rows.tolist()}, []
    for (head, _, tail), scores in zip(held, model.tail_scores(held[:, 0], 0, tails), strict=True):
        places.append(1 + sum((head, t) not in true for t in tails[scores > scores[tail - 10]]))

    ranks = model.ranks(held, known, tails=tails.tolist())

    assert ranks.mrr == pytest.approx(np.mean(1 / np.array(places)))
    assert ranks.hits_at_3 == pytest.approx(np.mean(np.array(places) <= 3))


def test_every_name_gets_its_nearest_others():
    found = Vectors(["a", "b", "c"], np.array([[1, 0], [3, 4], [0, 2]], np.float32)).neighbours(1)
    assert found["a"] == [("b", pytest.approx(0.6))]
    assert found["b"] == [("c", pytest.approx(0.8))]
