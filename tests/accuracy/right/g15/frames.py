"""pandas, with Series and DataFrames as results. k-means stops when the labels repeat."""

import numpy as np
import pandas as pd


def frame(rows):
    table = pd.DataFrame(rows, dtype=float).add_prefix("x")
    if table.empty or table.isna().any(axis=None):
        raise ValueError("empty or ragged")
    return table


def split_groups(groups, seed=21):
    column = pd.Series(groups)
    if column.nunique() < 5:
        raise ValueError("too few groups")
    names = column.drop_duplicates().sort_values().sample(frac=1, random_state=seed)
    rank = column.map(pd.Series(np.arange(len(names)) / len(names), index=names))
    home = pd.cut(rank, [0, 0.6, 0.8, 1], labels=["train", "validation", "test"], right=False)
    return column.groupby(home, observed=True).groups


def fit_scaler(X):
    table = frame(X)
    return pd.DataFrame({"mean": table.mean(), "scale": table.std(ddof=0).replace(0, 1)})


def transform(X, scaler):
    return (frame(X) - scaler["mean"]) / scaler["scale"]


def kmeans(X, initial, steps=50):
    points, centers = frame(X), frame(initial)
    if points.shape[1] != centers.shape[1] or len(centers) > len(points) or steps < 1:
        raise ValueError("bad arguments")

    def squares():
        return pd.DataFrame(((points.to_numpy()[:, None] - centers.to_numpy()) ** 2).sum(axis=2))

    labels, history = None, []
    for _ in range(steps):
        previous, labels = labels, squares().idxmin(axis=1)
        centers = points.groupby(labels).mean().combine_first(centers)
        history.append(squares().min(axis=1).sum())
        if labels.equals(previous):
            break
    return pd.Series(
        {
            "centers": centers,
            "labels": squares().idxmin(axis=1),
            "sse": history[-1],
            "history": pd.Series(history),
        }
    )


def fixture(seed=21, n_groups=30):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"group": [f"g{i % n_groups}" for i in range(4 * n_groups)]})
    x = rng.uniform(-2, 2, (len(table), 2))
    effect = table["group"].map({name: rng.uniform(-0.3, 0.3) for name in table["group"].unique()})
    score = x[:, 0] + 0.6 * x[:, 1] + effect + rng.uniform(-0.4, 0.4, len(table))
    return table.assign(x=list(x), y=(score > 0).astype(int))
