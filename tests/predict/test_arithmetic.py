"""The closed forms and fast paths agree with the plain ways of computing the same things."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

from midikg.predict.calibration import NEVER, Calibration, calibration_error, precision_threshold
from midikg.predict.products import inner_products
from midikg.predict.ridge import Ridge
from midikg.predict.weighting import _HeldOutLoss


@pytest.fixture
def chance():
    return np.random.default_rng(0)


def kernel(chance, count=40, width=60):
    points = chance.normal(size=(count, width)).astype(np.float32)
    return points @ points.T / width


def test_inner_products_match_scipy_for_rare_and_common_nodes(chance):
    shares = np.geomspace(0.005, 0.9, 200)
    left, right = (
        sparse.csr_array(
            chance.random((rows, 200), np.float32) * (chance.random((rows, 200)) < shares)
        )
        for rows in (1100, 90)
    )

    assert np.allclose(inner_products(left, right.T.tocsr()), (left @ right.T).toarray(), atol=1e-4)


def test_a_symmetric_product_is_whole_though_half_is_computed(chance):
    held = chance.random((700, 200)) < np.geomspace(0.005, 0.9, 200)
    edges = sparse.csr_array(chance.random(held.shape, np.float32) * held)

    products = inner_products(edges, edges.T.tocsr(), symmetric=True)

    assert np.allclose(products, (edges @ edges.T).toarray(), atol=1e-4)


def test_held_out_scores_match_kernel_ridge_trained_without_the_rows(chance):
    similarities, targets = kernel(chance), chance.random((40, 3), np.float32)

    ridge = Ridge.fit(similarities.copy(), np.arange(40), targets, 0.1)

    plain = KernelRidge(0.1, kernel="precomputed").fit(similarities[7:, 7:], targets[7:])
    assert np.allclose(ridge.held_out(np.arange(7)), plain.predict(similarities[:7, 7:]), atol=5e-3)


def test_the_slopes_of_the_weighting_loss_match_finite_differences(chance):
    kernels = np.stack([kernel(chance) for _ in range(3)]).astype(float)
    groups = np.split(np.arange(40), [1, 2, 5, 12, 13, 30])
    loss = _HeldOutLoss(kernels, np.eye(4)[chance.integers(4, size=40)], groups)
    values = np.array([0.5, 0.2, 0.3, 0.1, 5])

    differences = [
        (loss(values + step)[0] - loss(values - step)[0]) / 2e-4 for step in np.eye(5) * 1e-4
    ]

    assert np.allclose(loss(values)[1], differences, rtol=1e-2)


def test_confidence_and_threshold_hold_on_fresh_pieces(chance):
    truth = np.eye(6)[chance.integers(6, size=8000)]
    scores = 0.3 * truth + chance.normal(0, 0.15, truth.shape)
    right = truth[np.arange(8000), scores.argmax(axis=1)] > 0

    confidences = Calibration.fit(scores[:2000], truth[:2000]).confidences(scores)[1][:, 0]
    threshold = precision_threshold(confidences[:2000], right[:2000], 0.95)

    assert calibration_error(confidences[2000:], right[2000:]) < 0.03
    assert 0.94 < right[2000:][confidences[2000:] >= threshold].mean() < 0.98


@pytest.mark.parametrize(("count", "threshold"), [(0, NEVER), (18, NEVER), (19, 0.9)])
def test_95_percent_needs_19_right_answers(count, threshold):
    assert precision_threshold(np.full(count, 0.9), np.ones(count, bool), 0.95) == threshold
