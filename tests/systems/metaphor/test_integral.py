import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.support.quadrature import by_quadrature
from tropelab.systems.metaphor.integral import listener

sigmas = st.sampled_from([0.01, 0.03, 0.1, 0.3, 1, 3, 10])


@pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")
@given(
    sigma1=sigmas,
    sigma2=sigmas,
    alternatives=st.sampled_from([1, 2, 7, 100]),
    centre=st.floats(-2, 2),
    source=st.floats(-5, 5),
    seed=st.integers(0, 10**6),
)
def test_the_integral_and_the_shift_equal_quadrature(
    sigma1, sigma2, alternatives, centre, source, seed
):
    projected = np.r_[source, np.random.default_rng(seed).normal(centre, 0.7, alternatives)]
    log_integral, shift = listener(torch.tensor(projected)[None], sigma1, sigma2)
    expected, expected_shift = by_quadrature(projected, sigma1, sigma2)
    assert log_integral.item() == pytest.approx(expected, abs=5e-4)
    assert shift.item() == pytest.approx(expected_shift, abs=2e-3 * sigma1)


@given(sigma1=sigmas, sigma2=sigmas, seed=st.integers(0, 10**6))
def test_the_speaker_says_something(sigma1, sigma2, seed):
    """With each utterance as the source in turn, the integrals add up to 1."""
    projected = torch.tensor(np.random.default_rng(seed).normal(0, 1, 30))
    each_first = torch.stack([projected.roll(k) for k in range(30)])
    assert listener(each_first, sigma1, sigma2)[0].exp().sum() == pytest.approx(1, abs=3e-4)


@given(sigma1=sigmas, sigma2=sigmas, seed=st.integers(0, 10**6))
def test_the_gradient_is_that_of_the_exact_integral(sigma1, sigma2, seed):
    projected = np.random.default_rng(seed).normal(0, 0.7, 20)
    logs = torch.tensor(np.log([sigma1, sigma2]), requires_grad=True)
    listener(torch.tensor(projected)[None], *logs.exp())[0].backward()
    for step, found in zip(np.eye(2) * 1e-3, logs.grad.tolist(), strict=True):
        above, below = (
            by_quadrature(projected, *np.exp(side * step) * [sigma1, sigma2])[0] for side in (1, -1)
        )
        assert found == pytest.approx((above - below) / 2e-3, rel=1e-2, abs=1e-2)


def test_utterances_that_project_alike_are_equally_likely():
    log_integral, shift = listener(torch.full((1, 4), 2.0, dtype=torch.float64), 0.1, 0.1)
    assert log_integral.item() == pytest.approx(math.log(1 / 4), abs=1e-5)
    assert shift.item() == pytest.approx(0, abs=1e-6)
