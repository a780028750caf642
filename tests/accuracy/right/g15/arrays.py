"""NumPy throughout, with the expanded distance formula and `allclose` to stop."""

import numpy as np


def matrix(rows):
    array = np.array(rows, dtype=float)
    if array.size == 0:
        raise ValueError("empty")
    return array


def split_groups(groups, seed=21):
    names = np.random.default_rng(seed).permutation(np.unique(groups))
    if names.size < 5:
        raise ValueError("too few groups")
    held = names.size // 5
    parts = np.split(names, [held, 2 * held])
    rows = [np.flatnonzero(np.isin(groups, part)) for part in parts]
    return dict(zip(["test", "validation", "train"], rows))


def fit_scaler(X):
    X = matrix(X)
    scale = X.std(axis=0)
    scale[np.isclose(scale, 0)] = 1
    return {"mean": X.mean(axis=0), "scale": scale}


def transform(X, scaler):
    X = matrix(X)
    if X.shape[1] != len(scaler["scale"]):
        raise ValueError("another width")
    return (X - scaler["mean"]) / scaler["scale"]


def squares(X, centers):
    return (X**2).sum(axis=1)[:, None] - 2 * X @ centers.T + (centers**2).sum(axis=1)


def kmeans(X, initial, steps=50):
    X, centers = matrix(X), matrix(initial)
    if len(centers) > len(X) or steps < 1:
        raise ValueError("bad arguments")
    history = []
    while len(history) < steps:
        labels = squares(X, centers).argmin(axis=1)
        old = centers.copy()
        for k in np.unique(labels):
            centers[k] = X[labels == k].mean(axis=0)
        history.append(squares(X, centers).min(axis=1).sum())
        if np.allclose(old, centers):
            break
    labels = squares(X, centers).argmin(1)
    return {"centers": centers, "labels": labels, "sse": history[-1], "history": np.array(history)}


def fixture(seed=21, n_groups=30):
    rng = np.random.RandomState(seed)
    x = rng.uniform(-2, 2, (4 * n_groups, 2))
    group = np.repeat(np.arange(n_groups), 4)
    effect = rng.uniform(-0.3, 0.3, n_groups)[group]
    y = x @ [1, 0.6] + effect + rng.uniform(-0.4, 0.4, len(x)) > 0
    return [{"group": str(g), "x": point, "y": label} for g, point, label in zip(group, x, y)]
