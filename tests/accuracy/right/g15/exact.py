"""Fractions, `statistics`, tuples, and hashes in place of a generator. k-means uses all its steps."""

import hashlib
import statistics
from fractions import Fraction
from functools import cache


class BadInput(ValueError):
    pass


def unit(*key):
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:6], "big") / 2**48


def exact(*matrices):
    widths = {len(row) for rows in matrices for row in rows or [[]]}
    if len(widths) > 1 or 0 in widths:
        raise BadInput
    return [tuple(tuple(map(Fraction, row)) for row in rows) for rows in matrices]


def split_groups(groups, seed=21):
    names = sorted(set(groups), key=lambda name: unit(seed, name))
    if len(names) < 5:
        raise BadInput
    deal = ("test", "train", "validation", "train", "train")
    return {part: tuple(i for i, g in enumerate(groups) if deal[names.index(g) % 5] == part) for part in deal}


def fit_scaler(X):
    columns = list(zip(*exact(X)[0]))
    return {
        "mean": tuple(map(statistics.mean, columns)),
        "scale": tuple(statistics.pstdev(column) or 1 for column in columns),
    }


def transform(X, scaler):
    rows, (mean, scale) = exact(X, [scaler["mean"], scaler["scale"]])
    return tuple(tuple((x - m) / s for x, m, s in zip(row, mean, scale)) for row in rows)


def kmeans(X, initial, steps=50):
    points, centers = exact(X, initial)
    if len(centers) > len(points) or steps < 1:
        raise BadInput

    @cache
    def assign(centers):
        best = [
            min((sum((a - b) ** 2 for a, b in zip(p, c)), k) for k, c in enumerate(centers)) for p in points
        ]
        return tuple(k for _, k in best), sum(square for square, _ in best)

    history = ()
    for _ in range(steps):
        clusters = [
            [p for p, label in zip(points, assign(centers)[0]) if label == k] for k in range(len(centers))
        ]
        centers = tuple(
            tuple(map(statistics.mean, zip(*rows))) or old for rows, old in zip(clusters, centers)
        )
        history += (assign(centers)[1],)
    return {"centers": centers, "labels": assign(centers)[0], "sse": history[-1], "history": history}


def fixture(seed=21, n_groups=30):
    def row(group, i):
        a, b, noise = (unit(seed, group, i, what) - 0.5 for what in range(3))
        score = 4 * a + 2.4 * b + 0.6 * (unit(seed, group) - 0.5) + 0.8 * noise
        return {"group": f"{group:03}", "x": (round(4 * a, 2), round(4 * b, 2)), "y": score > 0, "id": i}

    return tuple(row(group, i) for i in range(4) for group in range(n_groups))
