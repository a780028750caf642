"""scikit-learn's and SciPy's helpers. k-means stops when the objective does not fall."""

import numpy as np
from scipy.stats import uniform
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.model_selection import GroupShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_random_state


def split_groups(groups, seed=21):
    if len(set(groups)) < 5:
        raise ValueError("too few groups")
    groups = np.array(groups)
    rest, test = next(GroupShuffleSplit(1, test_size=0.2, random_state=seed).split(groups, groups=groups))
    train, validation = next(
        GroupShuffleSplit(1, test_size=0.25, random_state=seed).split(rest, groups=groups[rest])
    )
    return {"train": rest[train], "validation": rest[validation], "test": test}


def fit_scaler(X):
    scaler = StandardScaler().fit(X)
    return {"mean": scaler.mean_, "scale": scaler.scale_, "rows": scaler.n_samples_seen_}


def transform(X, scaler):
    fitted = StandardScaler()
    fitted.mean_, fitted.scale_ = np.array(scaler["mean"]), np.array(scaler["scale"])
    fitted.n_features_in_ = len(fitted.mean_)
    return fitted.transform(X)


def kmeans(X, initial, steps=50):
    X, centers = check_array(X, dtype=float), check_array(initial, dtype=float)
    if len(centers) > len(X) or steps < 1:
        raise ValueError("bad arguments")
    labels, _ = pairwise_distances_argmin_min(X, centers)
    history = []
    while len(history) < steps and (len(history) < 2 or history[-2] - history[-1] > 1e-9):
        for k in set(labels):
            centers[k] = X[labels == k].mean(axis=0)
        labels, distances = pairwise_distances_argmin_min(X, centers)
        history.append(distances @ distances)
    return {"centers": centers, "labels": labels, "sse": history[-1], "history": history}


def fixture(seed=21, n_groups=30):
    state = check_random_state(seed)
    x = uniform.rvs(-2, 4, (n_groups, 4, 2), random_state=state)
    effect = uniform.rvs(-0.3, 0.6, (n_groups, 1), random_state=state)
    y = (x @ [1, 0.6] + effect + uniform.rvs(-0.4, 0.8, (n_groups, 4), random_state=state) > 0).astype(
        np.int8
    )
    return [{"group": f"{seed}/{g}", "x": x[g, i], "y": y[g, i]} for g in range(n_groups) for i in range(4)]
