"""The reference functions must agree with SciPy and scikit-learn on generated data."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from scipy.cluster import hierarchy  # type: ignore[import-untyped]
from scipy.spatial.distance import cdist  # type: ignore[import-untyped]
from sklearn.cluster import KMeans  # type: ignore[import-untyped]
from sklearn.metrics import silhouette_samples  # type: ignore[import-untyped]
from sklearn.preprocessing import StandardScaler  # type: ignore[import-untyped]
from support import check

METHODS = ["single", "complete", "average"]


def by_first_appearance(labels: Any) -> list[int]:
    order = list(dict.fromkeys(labels))
    return [order.index(label) for label in labels]


def cluster_squares(X: Any, labels: Any) -> list[Any]:
    clusters = [X[labels == label] for label in np.unique(labels)]
    return [((rows - rows.mean(axis=0)) ** 2).sum(axis=1) for rows in clusters]


def inertia(X: Any, labels: Any) -> float:
    return float(sum(squares.sum() for squares in cluster_squares(X, labels)))


def check_measures(X: Any, labels: Any) -> None:
    """These hold on tied and repeated points too."""
    scaler = StandardScaler().fit(X)
    expected = {
        "fit_scaler(X).mean": scaler.mean_,
        "fit_scaler(X).scale": scaler.scale_,
        "transform(X, fit_scaler(X))": scaler.transform(X),
        "distances(X, X[:3])": cdist(X, X[:3]),
        "inertia(X, labels)": inertia(X, labels),
        "distortion(X, labels)": sum(s.mean() for s in cluster_squares(X, labels)),
        "silhouette(X, labels)": silhouette_samples(cdist(X, X), labels, metric="precomputed"),
        **{f"linkage(X, '{m}')": hierarchy.linkage(X, m) for m in METHODS},
    }
    given = {"X": X, "labels": labels}
    check(f"[{', '.join(expected)}]", given, list(expected.values()))


def check_cuts(X: Any, k: int) -> None:
    trees = [hierarchy.linkage(X, method) for method in METHODS]
    cuts = [by_first_appearance(hierarchy.fcluster(z, k, "maxclust")) for z in trees]
    check(f"[agglomerative(X, {k}, m) for m in {METHODS}]", {"X": X}, cuts)


def check_kmeans(X: Any, k: int, steps: int) -> None:
    model = KMeans(k, init=X[:k], n_init=1, max_iter=steps, tol=0).fit(X)
    formula = f"[[r.centers, r.labels, r.sse] for r in [kmeans(X, X[:{k}], {steps})]]"
    check(formula, {"X": X}, [[model.cluster_centers_, model.labels_, model.inertia_]])


def check_optimum(X: Any, k: int) -> None:
    colourings = itertools.product([0], *[range(k)] * (len(X) - 1))
    least = min(inertia(X, np.array(labels)) for labels in colourings)
    found = "[b.sse, inertia(X, b.labels), len(unique(b.labels))]"
    formula = f"[{found} for b in [best_clustering(X, {k})]]"
    check(formula, {"X": X}, [[least, least, k]])


def main() -> None:
    rng = np.random.default_rng(1)
    for _ in range(25):
        count, width, k = rng.integers([8, 1, 2], [45, 6, 5]).tolist()
        X = rng.normal(size=(count, width)) * 10.0 ** rng.integers(-2, 4)
        labels = rng.permutation(np.append(np.arange(count - 1) % k, -1))
        check_measures(X, labels)
        check_measures(rng.integers(0, 4, size=(count, width)), labels)
        check_cuts(X, int(rng.integers(1, count + 1)))
        check_kmeans(X, k, int(rng.choice([1, 2, 50])))
    for count, k in [(1, 1), (4, 4), (5, 4), (9, 2), (7, 3), (6, 4), (6, 1)]:
        check_optimum(rng.normal(size=(count, 2)), k)
        check_optimum(rng.integers(0, 3, size=(count, 2)), k)
    # Large enough to run in parallel, with the processor's widest instructions.
    check_measures(rng.normal(size=(301, 13)), np.arange(301) % 5)
    check_kmeans(rng.normal(size=(2101, 64)), 9, 4)


if __name__ == "__main__":
    main()
