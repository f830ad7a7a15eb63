"""The closed forms and fast paths agree with the plain ways of computing the same things."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge

from midikg.analysis.packed_edges import FAMILY_COUNT, HASH_BITS
from midikg.predict import edge_matrix
from midikg.predict.calibration import (
    NEVER,
    Calibration,
    calibration_error,
    precision_threshold,
    ranked,
)
from midikg.predict.family_weights import HeldOutLoss
from midikg.predict.neighbourhoods import divide
from midikg.predict.ridge import Ridge


@pytest.fixture
def chance():
    return np.random.default_rng(0)


def kernel(chance, count=40, width=60):
    points = chance.normal(size=(count, width)).astype(np.float32)
    return points @ points.T / width


@pytest.mark.parametrize("family", [None, 12])
def test_inner_products_match_scipy_for_rare_and_common_nodes(styled, monkeypatch, family):
    monkeypatch.setattr(edge_matrix, "_ROWS_AT_ONCE", 32)
    monkeypatch.setattr(edge_matrix, "_SPARSE_ROWS_AT_ONCE", 12)
    edges = edge_matrix.EdgeMatrix.unpack(list(styled[0].values()), np.ones(FAMILY_COUNT))
    plain = edges.sparse()
    if family:
        plain = plain[:, family << HASH_BITS : family + 1 << HASH_BITS]

    products = edges.products(family)

    assert np.allclose(products, (plain @ plain.T).toarray(), atol=1e-3)
    assert np.allclose(products.diagonal(), products.diagonal().round(), atol=1e-3)


def test_held_out_scores_match_kernel_ridge_trained_without_the_group(chance):
    similarities, targets = kernel(chance), chance.random((40, 3), np.float32)

    ridge = Ridge.fit(similarities, 0.1, np.maximum(np.arange(40), 6))

    plain = KernelRidge(0.1, kernel="precomputed").fit(similarities[7:, 7:], targets[7:])
    assert np.allclose(ridge.held_out(targets)[:7], plain.predict(similarities[:7, 7:]), atol=0.01)
    shares = ridge.coefficients(targets, np.arange(7))
    assert np.allclose(shares, np.pad(plain.dual_coef_, ((7, 0), (0, 0))), atol=0.02)


@given(st.integers(0, 60), st.integers(1, 20), st.integers(1, 4))
def test_parts_are_bounded_and_hold_every_point_and_follower_once(count, most, kinds):
    points = np.random.default_rng(0).integers(kinds, size=(count, 3)).astype(float)

    parts, followers = zip(*divide(points, most, points[::2]), strict=True)

    assert max(map(len, parts)) <= most
    assert sorted(np.concatenate(parts)) == list(range(count))
    assert sorted(np.concatenate(followers)) == list(range(len(points[::2])))


def test_the_slopes_of_the_weighting_loss_match_finite_differences(chance):
    triangles = np.stack([kernel(chance)[np.tril_indices(40)] for _ in range(3)]).astype(float)
    groups = np.searchsorted([1, 2, 5, 12, 13, 30], np.arange(40), side="right")
    loss = HeldOutLoss(triangles, np.eye(4)[chance.integers(4, size=40)], groups)
    values = np.array([0.5, 0.2, 0.3, 0.1, 5])

    differences = [
        (loss(values + step)[0] - loss(values - step)[0]) / 2e-4 for step in np.eye(5) * 1e-4
    ]

    assert np.allclose(loss(values)[1], differences, rtol=1e-2, atol=0.03)


def test_confidence_and_threshold_hold_on_fresh_pieces(chance):
    truth = np.eye(6)[chance.integers(6, size=8000)]
    columns, scores = ranked(0.3 * truth + chance.normal(0, 0.15, truth.shape), 6)
    right = np.take_along_axis(truth, columns, axis=1) > 0

    confidences = Calibration.fit(scores[:2000], right[:2000]).confidences(scores)
    threshold = precision_threshold(confidences[:2000, 0], right[:2000, 0], 0.95)

    for rank in (0, 1):
        assert calibration_error(confidences[2000:, rank], right[2000:, rank]) < 0.03
    assert 0.94 < right[2000:, 0][confidences[2000:, 0] >= threshold].mean() < 0.98


@pytest.mark.parametrize(("count", "threshold"), [(0, NEVER), (18, NEVER), (19, 0.9)])
def test_95_percent_needs_19_right_answers(count, threshold):
    assert precision_threshold(np.full(count, 0.9), np.ones(count, bool), 0.95) == threshold
