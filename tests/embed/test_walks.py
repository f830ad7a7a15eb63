import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.transitions import GRAPHS, transition_errors
from midikg.embed.graph import Graph
from midikg.embed.sampling import alias_tables
from midikg.embed.walks import NO_NODE, Walker
from midikg.errors import InputError

edge_lists = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=30)


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.5, 2), (2, 0.5), (0.1, 0.1), (0.1, 1)])
def test_transition_frequencies_match_the_definition(name, p, q):
    assert transition_errors(GRAPHS[name], p, q, walks=30_000).p_value > 1e-3


def test_the_frequency_check_notices_swapped_parameters():
    errors = transition_errors(GRAPHS["weighted"], 0.5, 2, walks=30_000, walked_as=(2, 0.5))
    assert errors.p_value < 1e-9


@given(edge_lists, st.sampled_from([0.25, 1, 4]), st.sampled_from([0.25, 1, 4]))
def test_every_step_follows_an_edge(edges, p, q):
    graph = Graph.from_edges(*zip(*edges, strict=True), node_count=9)
    allowed = {*edges, *((b, a) for a, b in edges)}

    for walk in Walker(graph, length=6, p=p, q=q).walks(np.arange(9)).tolist():
        if graph.degrees[walk[0]]:
            assert {(walk[i], walk[i + 1]) for i in range(5)} <= allowed
        else:
            assert walk[1:] == [NO_NODE] * 5


def test_a_walk_does_not_depend_on_the_batch_that_made_it():
    walker, starts = Walker(GRAPHS["weighted"], length=8, p=0.5, q=2), np.arange(60) % 6
    assert (walker.walks(starts)[25:] == walker.walks(starts[25:], 25)).all()


@given(st.lists(st.floats(2**-10, 2**10, width=32), min_size=1, max_size=40))
def test_alias_tables_hold_the_weights(weights):
    weights, size = np.array(weights, np.float32), len(weights)
    shares, aliases = alias_tables(np.array([0, size]), np.arange(size, dtype=np.int32), weights)

    kept = shares / 2**16
    chances = (kept + np.bincount(aliases, 1 - kept, size)) / size
    assert chances == pytest.approx(weights / weights.sum(), abs=2e-5)


@given(edge_lists, st.randoms())
def test_order_direction_and_repeats_of_edges_leave_no_trace(edges, random):
    weighted = [(a, b, 1 + place % 3) for place, (a, b) in enumerate(edges)]
    mixed = [(b, a, weight) for a, b, weight in weighted * 2]
    random.shuffle(mixed)

    one, other = (Graph.from_edges(*zip(*e, strict=True), node_count=8) for e in (weighted, mixed))

    assert np.array_equal(one.edges(), other.edges())
    assert len(one.edges()[0]) == len({frozenset(edge) for edge in edges})


def test_a_bipartite_matrix_joins_rows_to_columns():
    graph = Graph.from_bipartite(sparse.csr_array([[0, 2, 3], [4, 0, 0]]))
    same = Graph.from_edges([0, 0, 1], [3, 4, 2], [2, 3, 4], node_count=5)

    for field in "offsets", "neighbours", "weights":
        assert getattr(graph, field).tolist() == getattr(same, field).tolist()


@pytest.mark.parametrize("weight", [0, -1, float("nan"), float("inf")])
def test_a_weight_that_is_no_chance_is_refused(weight):
    with pytest.raises(InputError, match="positive and finite"):
        Graph.from_edges([0], [1], [weight], node_count=2)
