"""Linear algebra, regression and PCA must agree with NumPy and scikit-learn, on awkward data too."""

from __future__ import annotations

import sys
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.linalg import hilbert  # type: ignore[import-untyped]
from sklearn.decomposition import PCA  # type: ignore[import-untyped]
from support import Refusal, check, evaluate

RNG = np.random.default_rng(15)


def values(formula: str, **given: Any) -> Any:
    got = evaluate(formula, given)
    if isinstance(got, Refusal):
        sys.exit(f"{formula}: {got.message}")
    return got


def assert_near(got: Any, expected: Any, share: float, size: float | None = None) -> None:
    """Each entry may be off by a share of the largest, which is all that a factorisation promises."""
    size = np.abs(expected).max() if size is None else size
    assert np.shape(got) == np.shape(expected), (got, expected)
    np.testing.assert_allclose(got, expected, rtol=0, atol=share * size)


def signed(rows: Any) -> Any:
    """The rows with the documented signs."""
    return np.array([row * np.sign(row[np.argmax(abs(row) >= abs(row).max() * (1 - 1e-9))]) for row in rows])


def check_well_behaved(height: int, width: int) -> None:
    X = RNG.normal(size=(height, width)) * 10.0 ** RNG.integers(-2, 3)
    A, b = RNG.normal(size=(width, width)), RNG.normal(size=width)
    x, y = RNG.normal(size=(2, height + 3))
    U, S, Vh = np.linalg.svd(X, full_matrices=False)
    eigenvalues, eigenvectors = np.linalg.eigh(A + A.T)
    expected = {
        "[pi, sign(X), sign([-2, 0, 0.0]), log10(abs(X))]": [np.pi, np.sign(X), [-1, 0, 0], np.log10(abs(X))],
        "isclose(X, X * (1 + 1e-5 * b))": np.isclose(X, X * (1 + 1e-5 * b)),
        "isclose(x, y, 0.5, atol=0.1)": np.isclose(x, y, 0.5, atol=0.1),
        "percentile(X, [0, 2.5, 50, 99, 100])": np.percentile(X, [0, 2.5, 50, 99, 100]),
        "percentile(X, [25, 60], axis=0)": np.percentile(X, [25, 60], axis=0),
        "[transpose(X), transpose(b), diag(X), diag(b)]": [X.T, b, np.diag(X), np.diag(b)],
        "[norm(X), norm(b), norm(b, 1)]": [np.linalg.norm(X), np.linalg.norm(b), np.linalg.norm(b, 1)],
        "norm(X, axis=1)": np.linalg.norm(X, axis=1),
        "[inv(A), solve(A, b)]": [np.linalg.inv(A), np.linalg.solve(A, b)],
        "solve(A, transpose(X))": np.linalg.solve(A, X.T),
        "svd(X, full_matrices=False)": [X @ signed(Vh).T / S, S, signed(Vh)],
        "[abs(svd(X, False).U), svd(X).S, svd(X, False).Vh]": [abs(U), S, signed(Vh)],
        "eigh(A + transpose(A)).eigenvalues": eigenvalues,
        "eigh(A + transpose(A)).eigenvectors": signed(eigenvectors.T).T,
        "[cov(x), cov(x, y), cov(x, y, ddof=0)]": [np.cov(x), np.cov(x, y), np.cov(x, y, ddof=0)],
        "[cov(transpose(X)), cov([x, y], x)]": [np.cov(X.T), np.cov([x, y], x)],
        "[corrcoef(x, y), corrcoef(transpose(X))]": [np.corrcoef(x, y), np.corrcoef(X.T)],
        "[polyfit(x, y, deg) for deg in range(4)]": [np.polyfit(x, y, deg) for deg in range(4)],
    }
    check(f"[{', '.join(expected)}]", {"X": X, "A": A, "b": b, "x": x, "y": y}, list(expected.values()))


def awkward_matrices() -> list[Any]:
    """Of low rank or nearly so, with columns of very different sizes, tiny, huge, or with repeated values."""
    found = [np.zeros((3, 2)), np.eye(3), np.ones((4, 4)), hilbert(12), np.array([[0, 1, 2], [0, 0, 0]] * 2)]
    for number in range(400):
        height, width, rank = RNG.integers(1, [7, 7, 4])
        A = RNG.integers(-4, 5, size=(height, rank)) @ RNG.integers(-4, 5, size=(rank, width))
        A = A + RNG.normal(size=A.shape) * [0, 0, 1e-13, 1e-8][number % 4]
        found.append(A * [1, 1, 1e-200, 1e40, 10.0 ** RNG.integers(-6, 7, size=width)][number % 5])
    return found


def check_decompositions() -> None:
    """Where the vectors are not unique, they must still be orthonormal and give the matrix back."""
    matrices = awkward_matrices()
    for full in (True, False):
        for A, parts in zip(matrices, values(f"[svd(A, {full}) for A in all]", all=matrices)):
            U, S, Vh = map(np.array, parts)
            expected = np.linalg.svd(A, full)
            assert (U.shape, Vh.shape) == (expected.U.shape, expected.Vh.shape)
            assert_near(S, expected.S, 1e-13)
            assert_near(U[:, : len(S)] * S @ Vh[: len(S)], A, 1e-13)
            assert_near(U.T @ U, np.eye(U.shape[1]), 1e-13)
            assert_near(signed(Vh) @ Vh.T, np.eye(len(Vh)), 1e-13)
    squares = [A[: min(A.shape), : min(A.shape)] for A in matrices]
    symmetric = [A @ A.T for A in matrices] + [A + A.T for A in squares]
    for A, (found, vectors) in zip(symmetric, values("[eigh(A) for A in all]", all=symmetric)):
        V = np.array(vectors)
        assert_near(found, np.linalg.eigvalsh(A), 1e-13)
        assert_near(V * found @ V.T, A, 1e-12)
        assert_near(signed(V.T) @ V, np.eye(len(V)), 1e-13)


def check_near_singular() -> None:
    for A in [hilbert(5), hilbert(9), np.array([[1, 1], [1, 1 + 1e-11]])]:
        b, share = RNG.normal(size=len(A)), 1e-15 * np.linalg.cond(A)
        inverse, x = values("[inv(A), solve(A, b)]", A=A, b=b)
        assert_near(inverse, np.linalg.inv(A), share)
        assert_near(x, np.linalg.solve(A, b), share)
    # Units alone do not make a matrix singular.
    A, units = RNG.normal(size=(3, 3)), np.array([1e-12, 1, 1e12])
    assert_near(values("inv(A)", A=A * units) * units[:, None], np.linalg.inv(A), 1e-12)
    assert_near(values("inv(A)", A=A * units[:, None]) * units, np.linalg.inv(A), 1e-12)
    for size in RNG.integers(2, 8, size=40):
        A = RNG.integers(-9, 10, size=(size, size - 1)) @ RNG.integers(-9, 10, size=(size - 1, size)) / 10
        refusal = evaluate("inv(A)", {"A": A})
        assert isinstance(refusal, Refusal) and "singular" in refusal.message, A


def exact_polyfit(x: Any, y: Any, degree: int) -> list[float]:
    """The normal equations in fractions, since NumPy itself loses digits far from the origin."""
    powers = np.vander(np.array([Fraction(each) for each in x]), degree + 1)
    system = powers.T @ np.column_stack([powers, [Fraction(each) for each in y]])
    for pivot in range(degree + 1):
        row = system[pivot] / system[pivot, pivot]
        system = system - np.outer(system[:, pivot], row)
        system[pivot] = row
    return [float(each) for each in system[:, -1]]


def check_far_from_the_origin(offset: float) -> None:
    # Multiples of 1/64 can be moved by the offset without round-off.
    X = np.round(RNG.normal(size=(30, 3)) @ RNG.normal(size=(3, 3)) * 640) / 64
    x, y = X[:, 0] + offset, X[:, 1] - offset
    check("[cov(x, y), corrcoef(x, y)]", {"x": x, "y": y}, [np.cov(X.T[:2]), np.corrcoef(X.T[:2])])
    for degree in (1, 2, 3):
        got = values(f"polyfit(x, y, {degree})", x=x, y=y)
        np.testing.assert_allclose(got, exact_polyfit(x, y, degree), rtol=1e-9)
    check_pca(X, offset)


def check_pca(X: Any, offset: float = 0) -> None:
    model, got = PCA(svd_solver="full").fit(X), values("pca(X)", X=X + offset)
    assert_near(got["variances"], model.explained_variance_, 1e-12)
    assert_near(got["ratios"], model.explained_variance_ratio_, 1e-12)
    assert_near(got["scores"], model.transform(X), 1e-10)
    # With no more rows than columns, the last component has no variance and any direction.
    rank = min(len(X) - 1, X.shape[1])
    assert_near(got["components"][:rank], model.components_[:rank], 1e-8)
    np.testing.assert_allclose(got["variances"][:rank], model.explained_variance_[:rank], rtol=1e-7)


def main() -> None:
    for height, width in [(2, 1), (2, 2), (3, 2), (2, 5), (9, 3), (6, 6), (40, 7)]:
        check_well_behaved(height, width)
        check_pca(RNG.normal(size=(height, width)))
    check_pca(RNG.normal(size=(20, 1)) * [1, 2] + RNG.normal(size=(20, 2)) * 1e-7)
    check_decompositions()
    check_near_singular()
    for offset in (2000, 1.7e9, 1.7e12):
        check_far_from_the_origin(offset)


if __name__ == "__main__":
    main()
