"""A model-written attempt at the g15 lab, with one mistake."""

from math import dist
from random import Random
from statistics import fmean, pstdev


def require(holds, problem):
    if not holds:
        raise ValueError(problem)


def width(*matrices):
    widths = {len(row) for matrix in matrices for row in matrix}
    require(all(matrices) and len(widths) == 1 and 0 not in widths, "empty or ragged")
    return widths.pop()


def split_groups(groups, seed=21):
    names = sorted(set(groups))
    require(len(names) >= 5, "too few groups")
    Random(seed).shuffle(names)
    first, second = round(0.6 * len(names)), round(0.8 * len(names))
    chosen = {"train": names[:first], "validation": names[first:second], "test": names[second:]}
    return {key: [i for i, name in enumerate(groups) if name in own] for key, own in chosen.items()}


def fit_scaler(X):
    width(X)
    return {"mean": [fmean(c) for c in zip(*X)], "scale": [pstdev(c) or 1 for c in zip(*X)]}


def transform(X, scaler):
    width(X, [scaler["mean"], scaler["scale"]])
    return [[(x - m) / s for x, m, s in zip(row, scaler["mean"], scaler["scale"])] for row in X]


def nearest(point, centers):
    best = 0
    for index, center in enumerate(centers):
        if dist(point, center) <= dist(point, centers[best]):
            best = index
    return best


def kmeans(X, initial, steps=50):
    width(X, initial)
    require(len(initial) <= len(X) and steps >= 1, "bad centers or steps")
    centers, history, before = list(initial), [], None
    labels = [nearest(point, centers) for point in X]
    while len(history) < steps and labels != before:
        for index in set(labels):
            members = [point for point, label in zip(X, labels) if label == index]
            centers[index] = [fmean(column) for column in zip(*members)]
        before, labels = labels, [nearest(point, centers) for point in X]
        history.append(sum(dist(point, centers[label]) ** 2 for point, label in zip(X, labels)))
    return {"centers": centers, "labels": labels, "sse": history[-1], "history": history}


def fixture(seed=21, n_groups=30):
    uniform, rows = Random(seed).uniform, []
    for group in range(n_groups):
        effect = uniform(-0.3, 0.3)
        for _ in range(4):
            a, b = uniform(-2, 2), uniform(-2, 2)
            rows.append(
                {"group": str(group), "x": [a, b], "y": int(a + 0.6 * b + effect + uniform(-0.4, 0.4) > 0)}
            )
    return rows
