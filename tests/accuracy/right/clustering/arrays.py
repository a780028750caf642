"""NumPy, with the expanded distance formula."""

import numpy as np


def distances(X):
    X = np.array(X, dtype=float)
    norms = (X**2).sum(axis=1)
    return np.sqrt(np.maximum(norms[:, None] + norms - 2 * X @ X.T, 0))


def membership(X, labels):
    if len(X) != len(labels):
        raise ValueError("one label per point")
    return np.eye(max(labels) + 1)[labels]


def inertia(X, labels):
    member = membership(X, labels)
    return np.square(X - member @ (member.T @ X / member.sum(axis=0)[:, None])).sum()


def agglomerative(X, k, method):
    summary = {"single": np.min, "complete": np.max, "average": np.mean}.get(method)
    if summary is None or k not in range(1, len(X) + 1):
        raise ValueError("bad arguments")
    between, labels = distances(X), np.arange(len(X))
    heights = between + np.diag(np.full(len(X), np.inf))
    for _ in range(len(X) - k):
        i, j = np.unravel_index(heights.argmin(), heights.shape)
        labels[labels == j] = i
        heights[j] = heights[:, j] = np.inf
        for other in set(labels) - {i}:
            heights[i, other] = heights[other, i] = summary(between[labels == i][:, labels == other])
    return labels


def silhouette(X, labels):
    member = membership(X, labels)
    if member.shape[1] < 2:
        raise ValueError("one cluster")
    totals, sizes = distances(X) @ member, member.sum(axis=0)
    a = totals[member == 1] / np.maximum(sizes[labels] - 1, 1)
    b = np.where(member, np.inf, totals / sizes).min(axis=1)
    return np.where(sizes[labels] > 1, (b - a) / np.maximum(a, b), 0)
