import random
from statistics import mean, pstdev


def split_groups(groups, seed=21):
    rows = list(range(len(groups)))
    random.Random(seed).shuffle(rows)
    fifth = len(rows) // 5
    return {"train": rows[2 * fifth :], "validation": rows[:fifth], "test": rows[fifth : 2 * fifth]}


def fit_scaler(X):
    return {"mean": [mean(column) for column in zip(*X)], "scale": [pstdev(column) for column in zip(*X)]}


def transform(X, scaler):
    own = fit_scaler(X)
    return [[(x - m) / (s or 1) for x, m, s in zip(row, own["mean"], own["scale"])] for row in X]
