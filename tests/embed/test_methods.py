import hashlib
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from midikg.analysis.content import ContentGraph
from midikg.embed.link_models import model_name
from midikg.embed.settings import LinkSettings
from midikg.embed.vectors import Vectors
from midikg.errors import InputError
from midikg.midi.score import read
from midikg.model.methods import PYKEEN_MODELS
from midikg.predict.evaluate import cross_validate
from midikg.predict.link_scorer import LinkScorer
from midikg.predict.methods import DefaultMethod, ScoredMethod
from midikg.predict.paper import scorer as paper_scorer
from midikg.predict.paper.embedding import PAPER_SETTINGS, embed_paper, neighbour_means, paper_graph
from midikg.predict.paper.scorer import PaperScorer
from midikg.predict.paper.significance import corrected_t_test
from midikg.predict.paper.variants import VARIANTS
from tests.predict.pieces import packed
from tests.songs import song

SHORT = replace(PAPER_SETTINGS, dimensions=16, epochs=1)
SONGS = {song(style, seed): style for style in ("waltz", "blues", "chant") for seed in range(8)}
LABELS = {hashlib.md5(data).hexdigest(): (style,) for data, style in SONGS.items()}
FOLDS = {piece: str(place % 2) for place, piece in enumerate(LABELS)}


@pytest.fixture(scope="module")
def graph():
    return ContentGraph.lift([read(data) for data in SONGS])


def scored(scorer):
    return ScoredMethod(scorer, DefaultMethod(packed(*SONGS)))


@pytest.mark.parametrize("unseen", [False, True])
def test_the_papers_method_learns_styles(graph, unseen):
    method = scored(PaperScorer(graph, settings=SHORT))
    found = cross_validate(LABELS, method, folds=FOLDS, unseen=unseen)
    assert found.to_dict()["accuracy"] > 0.85


def test_unseen_pieces_take_no_part_in_the_embedding(graph, monkeypatch):
    embedded = []

    def watched(content, *arguments, **options):
        embedded.append(set(content.pieces))
        return embed_paper(content, *arguments, **options)

    monkeypatch.setattr(paper_scorer, "embed_paper", watched)
    method = scored(PaperScorer(graph, VARIANTS["tempo"], SHORT))
    cross_validate(LABELS, method, folds=FOLDS, unseen=True)

    assert embedded == [{piece for piece in FOLDS if FOLDS[piece] != fold} for fold in "01"]


def test_the_order_of_files_changes_no_vector(graph):
    one, other = (embed_paper(g, settings=SHORT) for g in (graph, graph.take(graph.pieces[::-1])))
    assert one.names == other.names
    assert one.values.tobytes() == other.values.tobytes()


def test_an_unseen_piece_is_the_mean_of_its_known_neighbours(graph):
    values = np.array([[1, 0], [0, 3], [9, 9], [7, 7]], np.float32)
    vectors = Vectors(["tempo-15", "ts-3/4", "note-60", "tempo-1"], values)

    waltz, blues = neighbour_means(vectors, graph.take([graph.pieces[0], graph.pieces[8]]))

    assert waltz.tolist() == [0.5, 1.5]
    assert blues.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("variant", "stems"),
    [
        ("all", {"tempo", "program", "ts", "group", "note", "duration", "velocity"}),
        ("notes", {"group", "note", "duration", "velocity"}),
        ("programs", {"program"}),
        ("tempo", {"tempo"}),
        ("time-signature", {"ts"}),
    ],
)
def test_each_ablation_keeps_only_its_own_nodes(graph, variant, stems):
    names, _ = paper_graph(graph, VARIANTS[variant].kinds)
    assert {name.split("-")[0] for name in names[len(graph) :]} == stems


def test_first_300_cuts_a_long_piece_short():
    long = [song("etude", bars=40)]
    graphs = (VARIANTS[name].lift(long) for name in ("all", "first-300"))
    whole, cut = (int(graph.edges[graph.pieces[0]][1].sum()) for graph in graphs)
    assert whole - cut == 40 * 16 - 300


def test_the_t_test_is_the_plain_one_with_a_wider_variance():
    differences = np.random.default_rng(0).normal(0.02, 0.05, 100)

    t, p_value = corrected_t_test(differences, folds=10)

    assert t == pytest.approx(stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 100 / 9))
    assert p_value == pytest.approx(2 * stats.t.sf(t, 99))
    assert corrected_t_test(np.zeros(100), folds=10) == (0, 1)


def test_a_pykeen_model_completes_labels_and_reports_its_ranks():
    settings = LinkSettings("transe", dimensions=16, epochs=5, learning_rate=0.05)
    method = scored(scorer := LinkScorer(packed(*SONGS), settings))
    known = {piece: label for piece, label in LABELS.items() if FOLDS[piece] == "0"}
    test = sorted(LABELS.keys() - known.keys())

    predictions = method(known, test, groups={}, unseen=False)

    assert [prediction.piece for prediction in predictions] == test
    assert np.mean([(p.value,) == LABELS[p.piece] for p in predictions]) > 0.85
    assert not any(p.asserted for p in predictions)  # so few held-out labels show nothing
    assert scorer.name == "PyKEEN TransE"
    assert 0 < scorer.ranks.triples < len(known) / 2
    with pytest.raises(InputError, match="leave out --unseen"):
        method(known, test, groups={}, unseen=True)


def test_the_table_of_methods_names_models_that_pykeen_has():
    assert tuple(map(model_name, PYKEEN_MODELS)) == PYKEEN_MODELS
