"""CL.06: measuring and merging clusters."""

from itertools import combinations
from math import dist


def mean(values):
    return sum(values) / len(values)


def clusters_of(X, labels):
    """The row indices of each cluster, by its label."""
    if len(labels) != len(X):
        raise ValueError("each point needs exactly one label")
    clusters = {}
    for index, label in enumerate(labels):
        clusters.setdefault(label, []).append(index)
    return clusters


def inertia(X, labels):
    total = 0
    for members in clusters_of(X, labels).values():
        center = [mean(column) for column in zip(*(X[i] for i in members))]
        total += sum(dist(X[i], center) ** 2 for i in members)
    return total


def agglomerative(X, k, method):
    linkages = {"single": min, "complete": max, "average": mean}
    if method not in linkages:
        raise ValueError(f"unknown method {method!r}")
    if not 1 <= k <= len(X):
        raise ValueError("k must be from 1 to the number of points")

    def height(pair):
        return linkages[method]([dist(X[i], X[j]) for i in pair[0] for j in pair[1]])

    clusters = [[index] for index in range(len(X))]
    while len(clusters) > k:
        kept, merged = min(combinations(clusters, 2), key=height)
        clusters.remove(merged)
        kept.extend(merged)
    label_of = {i: label for label, members in enumerate(clusters) for i in members}
    return [label_of[index] for index in range(len(X))]


def silhouette(X, labels):
    clusters = clusters_of(X, labels)
    if len(clusters) < 2:
        raise ValueError("a silhouette needs two clusters or more")

    def score(index, own):
        if len(clusters[own]) == 1:
            return 0
        means = {
            label: mean([dist(X[index], X[i]) for i in members if i != index])
            for label, members in clusters.items()
        }
        a = means.pop(own)
        b = min(means.values())
        return 0 if a == b else (b - a) / max(a, b)

    return [score(index, own) for index, own in enumerate(labels)]
