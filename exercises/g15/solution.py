"""G15.06: a small data toolkit."""

import math
import random


def checked(matrix, width=None):
    """A copy of the matrix, which must be neither empty nor ragged."""
    if not matrix or not matrix[0]:
        raise ValueError("the matrix is empty")
    if width is None:
        width = len(matrix[0])
    if any(len(row) != width for row in matrix):
        raise ValueError(f"every row needs {width} values")
    return [list(row) for row in matrix]


def column_means(rows):
    return [sum(column) / len(rows) for column in zip(*rows)]


def split_groups(groups, seed=21):
    names = sorted(set(groups))
    if len(names) < 5:
        raise ValueError("there are fewer than five groups")
    random.Random(seed).shuffle(names)
    fifth = round(len(names) / 5)
    home = dict.fromkeys(names[:fifth], "test")
    home.update(dict.fromkeys(names[fifth : 2 * fifth], "validation"))
    split = {"train": [], "validation": [], "test": []}
    for row, name in enumerate(groups):
        split[home.get(name, "train")].append(row)
    return split


def fit_scaler(X):
    rows = checked(X)
    means = column_means(rows)
    variances = column_means([[(x - mean) ** 2 for x, mean in zip(row, means)] for row in rows])
    return {"mean": means, "scale": [math.sqrt(variance) or 1.0 for variance in variances]}


def transform(X, scaler):
    rows = checked(X, len(scaler["mean"]))
    return [
        [(x - mean) / scale for x, mean, scale in zip(row, scaler["mean"], scaler["scale"])] for row in rows
    ]


def assign(points, centers):
    """Each point's nearest center, and the objective. `index` finds the first of several ties."""
    distances = [[math.dist(point, center) for center in centers] for point in points]
    return [row.index(min(row)) for row in distances], sum(min(row) ** 2 for row in distances)


def kmeans(X, initial, steps=50):
    points = checked(X)
    centers = checked(initial, len(points[0]))
    if len(centers) > len(points) or steps < 1:
        raise ValueError("k-means needs a point for each center, and at least one step")
    labels, sse = assign(points, centers)
    history = []
    for _ in range(steps):
        for index in set(labels):
            centers[index] = column_means([point for point, label in zip(points, labels) if label == index])
        previous = labels
        labels, sse = assign(points, centers)
        history.append(sse)
        if labels == previous:
            break
    return {"centers": centers, "labels": labels, "sse": sse, "history": history}


def fixture(seed=21, n_groups=30):
    generator = random.Random(seed)
    rows = []
    for group in range(n_groups):
        effect = generator.uniform(-0.3, 0.3)
        for _ in range(4):
            x = [generator.uniform(-2, 2), generator.uniform(-2, 2)]
            score = x[0] + 0.6 * x[1] + effect + generator.uniform(-0.4, 0.4)
            rows.append({"group": f"group {group}", "x": x, "y": int(score > 0)})
    return rows
