"""Student's t and the sign test, both from the incomplete beta function."""

from functools import lru_cache
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

ALPHA = 0.05
LEAST_DEPTH = 50
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


def t_test(t: float, freedom: int) -> float:
    """The two-sided p-value."""
    return _beta(freedom / (freedom + t * t), freedom / 2, 0.5)


@lru_cache
def t_critical(freedom: int) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    low, high = Z, 13.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if t_test(middle, freedom) > ALPHA else (low, middle)
    return high


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value. On pairs of yes and no, this is McNemar's exact test."""
    fewer, more = sorted((wins, losses))
    return 1.0 if fewer == more else min(1.0, 2 * _beta(0.5, more, fewer + 1))


def _beta(x: float, a: float, b: float) -> float:
    """The regularized incomplete beta function, by its continued fraction."""
    if not 0 < x < 1:
        return x
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this
        return 1 - _beta(1 - x, b, a)
    tail = 1.0
    for m in range(LEAST_DEPTH + round(sqrt(a + b)), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        tail = 1 + odd / (1 + even / tail)
    return exp(a * log(x) + b * log(1 - x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b)) / tail
