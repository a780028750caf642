"""The distributions must agree with SciPy to seven digits, far into their tails."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np
from scipy import special, stats  # type: ignore[import-untyped]
from support import Refusal, check, evaluate

TAILS = np.array([1e-100, 1e-30, 1e-12, 1e-6, 0.001, 0.025, 0.16, 0.3, 0.4999])
LEVELS = np.concatenate([TAILS, [0.5], 1 - TAILS[2:]])
FREEDOMS = [1, 2, 2.7, 5, 9, 30, 171.3, 1000, 54321, 1e6]


def check_digits(formula: str, expected: Any, **given: Any) -> None:
    """The tolerance is relative alone, or a tail of 1e-30 would match 0."""
    got = evaluate(formula, given)
    if isinstance(got, Refusal):
        sys.exit(f"{formula}: {got.message}")
    np.testing.assert_allclose(got, expected, rtol=5e-8, atol=1e-300, err_msg=f"{formula} {given}")


def check_family(name: str, family: Any, *parameters: float, levels: Any = LEVELS) -> None:
    rest = "".join(f", {each}" for each in parameters)
    quantiles = family.ppf(levels, *parameters)
    check_digits(f"{name}_ppf(q{rest})", quantiles, q=levels)
    x = np.concatenate([quantiles, np.linspace(-4, 4, 33), [-1e-7, 1e-30, 1e9]])
    check_digits(f"{name}_cdf(x{rest})", family.cdf(x, *parameters), x=x)


def check_binomial(n: int, p: float) -> None:
    spread = math.sqrt(n * p * (1 - p))
    near = np.round(n * p + spread * np.array([-20, -6, -2, -0.1, 0, 0.1, 1, 6, 20]))
    k = np.concatenate([near, [-1, 0, 1, 1.5, n - 1, n, n + 1]])
    check_digits(f"binom_pmf(k, {n}, {p})", stats.binom.pmf(k, n, p), k=k)
    check_digits(f"binom_cdf(k, {n}, {p})", stats.binom.cdf(k, n, p), k=k)


def main() -> None:
    check_family("norm", stats.norm)
    check_family("norm", stats.norm, 1e6, 2.5)
    check_digits("[norm_cdf(-37), norm_ppf(1e-300)]", [stats.norm.cdf(-37), stats.norm.ppf(1e-300)])
    for df in FREEDOMS:
        check_family("t", stats.t, df)
        check_family("chi2", stats.chi2, df)
    for df in (0.01, 0.3):
        check_family("t", stats.t, df, levels=LEVELS[6:10])
        check_family("chi2", stats.chi2, df, levels=LEVELS[6:])
    for n in (0, 1, 10, 170, 171, 5000, 10**6):
        for p in (0, 1e-9, 0.03, 0.5, 0.999, 1):
            check_binomial(n, p)
    pairs = [(n, k) for n in (0, 1, 7, 52, 66) for k in range(n + 2)] + [(10**9, 2)]
    assert evaluate("[comb(n, k) for n, k in pairs]", {"pairs": pairs}) == [
        math.comb(*each) for each in pairs
    ]
    check(
        "comb([67, 100, 1000, 5], [33, 50, 500, -1])", {}, special.comb([67, 100, 1000, 5], [33, 50, 500, -1])
    )


if __name__ == "__main__":
    main()
