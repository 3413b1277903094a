import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from predictive.models import numerics

LOGITS = st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=6).map(np.array)


@given(LOGITS)
def test_softmax_sigmoid_and_entropy_match_scipy(z):
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        p = numerics.softmax(z)
        assert p == pytest.approx(special.softmax(z))
        assert numerics.log_softmax(z) == pytest.approx(special.log_softmax(z))
        assert numerics.sigmoid(z) == pytest.approx(special.expit(z))
        assert numerics.entropy(p) == pytest.approx(special.entr(p).sum())


def test_functions_normalize_along_given_axis():
    weights = np.array([[1, 3], [2, 2]])
    expected = np.array([[0.25, 0.75], [0.5, 0.5]])
    assert numerics.normalise(weights, axis=1) == pytest.approx(expected)
    assert numerics.softmax(np.log(weights), axis=1) == pytest.approx(expected)
    assert numerics.log_softmax(np.log(weights), axis=1) == pytest.approx(np.log(expected))
    assert numerics.entropy(expected, axis=1)[1] == pytest.approx(math.log(2))


def test_softmax_maps_negative_infinity_to_zero_without_mutating_input():
    z = np.array([-np.inf, 2.0, 2.0])
    assert numerics.softmax(z).tolist() == [0, 0.5, 0.5]
    assert z.tolist() == [-np.inf, 2, 2]


def test_invert_cdf_skips_zero_probability_indices():
    uniform = np.array([0, 0.249, 0.25, 0.999])
    assert numerics.invert_cdf(uniform, np.array([0, 0.25, 0, 0.75, 0])).tolist() == [1, 1, 3, 3]


@pytest.mark.parametrize("axis", [0, 1])
def test_sample_categorical_matches_distribution(axis):
    probabilities = np.moveaxis(np.tile([0.2, 0.5, 0.3], (20_000, 1)), 1, axis)
    samples = numerics.sample_categorical(np.random.default_rng(0), probabilities, axis=axis)
    assert np.bincount(samples) / 20_000 == pytest.approx([0.2, 0.5, 0.3], abs=0.01)


def test_delta_rule_moves_estimate_by_rate():
    assert numerics.delta_rule(np.array([0.0, 3.0]), 1.0, 0.25).tolist() == [0.25, 2.5]


@pytest.mark.parametrize("invalid", [np.nan, np.inf, -np.inf])
def test_ensure_finite_names_non_finite_quantity(invalid):
    with pytest.raises(numerics.Breakdown, match="precision"):
        numerics.ensure_finite(values=[1.0], precision=[1.0, invalid])


@pytest.mark.parametrize("has_vectorized_exp", [False, True])
def test_apply_eighth_root_is_exact_to_rounding(monkeypatch, has_vectorized_exp):
    monkeypatch.setattr(numerics, "_HAS_VECTORIZED_EXP", has_vectorized_exp)
    values = np.array([1e-80, 1 / 256, 1.0, 6561.0])
    numerics.apply_eighth_root(values)
    np.testing.assert_allclose(values, [1e-10, 0.5, 1.0, 3.0], rtol=1e-14)
