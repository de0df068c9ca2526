import math

import numpy as np
from scipy import integrate, optimize, special


def by_quadrature(projected, sigma1, sigma2):
    """The paper's equations as they are written, integrated by QUADPACK."""
    variance = sigma1**2 * sigma2**2 / (sigma1**2 + sigma2**2)
    means = variance / sigma2**2 * projected

    def log_f(x):
        speaker = special.log_softmax(-((x - means) ** 2) / (2 * variance))[0]
        return speaker - x**2 / (2 * sigma1**2) - math.log(sigma1 * math.sqrt(2 * math.pi))

    reach = 15 * sigma1 + abs(projected).max()
    mode = optimize.golden(lambda x: -log_f(x), brack=(-reach, reach), tol=1e-12)
    peak = log_f(mode)
    low, high = (
        optimize.brentq(lambda x: log_f(x) - peak + 30, mode, mode + side * 2 * reach)
        for side in (-1, 1)
    )
    # QUADPACK misses a cliff at the very end of its interval unless it is told of it.
    near_ends = np.geomspace(1e-7, 0.5, 12) * (high - low)
    points = [*(low + near_ends), *(high - near_ends[:-1])]
    mass, moment = (
        integrate.quad(
            lambda x, k=k: x**k * math.exp(log_f(x) - peak), low, high, points=points, limit=500
        )[0]
        for k in (0, 1)
    )
    return peak + math.log(mass), moment / mass
