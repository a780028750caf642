"""A model-written submission that takes other routes than the solution."""

from itertools import combinations
from math import dist


def check(X, labels):
    if len(X) != len(labels):
        raise ValueError("one label per point")


def inertia(X, labels):
    check(X, labels)
    pairs = combinations(zip(X, labels), 2)
    return sum(dist(p, q) ** 2 / labels.count(i) for (p, i), (q, j) in pairs if i == j)


def agglomerative(X, k, method):
    if method not in ("single", "complete", "average") or not 0 < k <= len(X):
        raise ValueError("bad k or method")
    labels = list(range(1, len(X) + 1))
    for _ in range(len(X) - k):
        gaps = {}
        for (p, i), (q, j) in combinations(zip(X, labels), 2):
            if i != j:
                gaps.setdefault((min(i, j), max(i, j)), []).append(dist(p, q))
        measure = {"single": min, "complete": max}.get(method, lambda d: sum(d) / len(d))
        _, (old, new) = min((measure(d), pair) for pair, d in gaps.items())
        labels = [new if label == old else label for label in labels]
    return tuple(labels)


def silhouette(X, labels):
    check(X, labels)
    if max(labels) == 0:
        raise ValueError("one cluster")
    scores = []
    for p, own in zip(X, labels):
        totals = [0] * (max(labels) + 1)
        for q, j in zip(X, labels):
            totals[j] += dist(p, q)
        b = min(total / labels.count(j) for j, total in enumerate(totals) if j != own)
        others = labels.count(own) - 1
        a = totals[own] / others if others else b
        scores.append(1 - a / b if a < b else b / a - 1)
    return scores
