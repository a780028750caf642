"""A model-written submission with a slip in each function."""

from itertools import combinations
from math import dist


def members(X, labels, label):
    return [point for point, own in zip(X, labels) if own == label]


def inertia(X, labels):
    total = 0
    for point, own in zip(X, labels):
        rows = members(X, labels, own)
        total += dist(point, [sum(column) / len(rows) for column in zip(*rows)])
    return total


def agglomerative(X, k, method):
    labels = list(range(len(X)))
    for i, j in sorted(combinations(labels, 2), key=lambda p: dist(X[p[0]], X[p[1]])):
        if len(set(labels)) > k:
            labels = [labels[i] if label == labels[j] else label for label in labels]
    return labels


def silhouette(X, labels):
    scores = []
    for point, own in zip(X, labels):
        means = {}
        for label in set(labels):
            rows = members(X, labels, label)
            means[label] = sum(dist(point, row) for row in rows) / len(rows)
        a = means.pop(own)
        b = min(means.values())
        scores.append((b - a) / max(a, b))
    return scores
