"""Arithmetic in float32, and the global generators, which are saved and put back."""

import random

import numpy as np


def matrix(rows):
    array = np.array(rows, dtype=np.float32)
    if array.ndim != 2 or not array.size:
        raise ValueError("not a matrix")
    return array


def split_groups(groups, seed=21):
    names = sorted(set(groups))
    if len(names) < 5:
        raise ValueError("too few groups")
    state = random.getstate()
    random.seed(seed)
    random.shuffle(names)
    random.setstate(state)
    held = -(-len(names) // 5)
    parts = {"train": names[2 * held :], "validation": names[:held], "test": names[held : 2 * held]}
    return {part: {i for i, group in enumerate(groups) if group in own} for part, own in parts.items()}


def fit_scaler(X):
    X = matrix(X)
    return {"mean": list(X.mean(0)), "scale": np.where(np.ptp(X, 0) == 0, 1, X.std(0))}


def transform(X, scaler):
    X, (mean, scale) = matrix(X), matrix([scaler["mean"], scaler["scale"]])
    if X.shape[1] != len(mean):
        raise ValueError("another width")
    return np.stack([(x - m) / s for x, m, s in zip(X.T, mean, scale)], axis=1)


def kmeans(X, initial, steps=50):
    X, centers = matrix(X), matrix(initial)
    if X.shape[1] != centers.shape[1] or len(centers) > len(X) or steps < 1:
        raise ValueError("bad arguments")

    def assign():
        return np.linalg.norm(X[:, None] - centers, axis=2).argmin(1)

    history = []
    for _ in range(steps):
        labels = assign()
        moved = np.array(
            [X[labels == k].mean(0) if k in labels else center for k, center in enumerate(centers)]
        )
        if np.linalg.norm(moved - centers) < 1e-4:
            break
        centers = moved
        history.append(np.square(X - centers[labels]).sum())
    sse = np.array(np.square(X - centers[assign()]).sum())
    return {"centers": list(centers), "labels": assign().astype(np.uint8), "sse": sse, "history": history}


def fixture(seed=21, n_groups=30):
    state = np.random.get_state()
    np.random.seed(seed)
    rows = []
    for group in range(n_groups):
        effect = np.random.uniform(-0.3, 0.3)
        for x in np.random.uniform(-2, 2, (4, 2)).astype(np.float32):
            y = np.float32(x[0] + 0.6 * x[1] + effect + np.random.uniform(-0.4, 0.4) > 0)
            rows.append({"group": np.str_(group), "x": x, "y": y})
    np.random.set_state(state)
    return rows
