"""Works the typed parts of `pipeline` from the printed sheet alone, with pandas and scikit-learn."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from sklearn.decomposition import PCA  # type: ignore[import-untyped]
from sklearn.metrics import pairwise_distances_argmin_min  # type: ignore[import-untyped]
from sklearn.preprocessing import StandardScaler  # type: ignore[import-untyped]

Answers = dict[str, Any]


@dataclass(frozen=True)
class Habits:
    """How a student works. What they write down is what they go on from."""

    digits: int = 15
    sign: int = 1
    # One slip in each exercise, with every later step right.
    slips: bool = False

    def write(self, value: Any) -> Any:
        return np.vectorize(lambda number: float(f"{number:.{self.digits}g}"))(np.round(value, 12))


def tables(text: str) -> list[Any]:
    def cell(word: str) -> Any:
        return np.nan if word == "NULL" else int(word) if word.isdigit() else word

    blocks = [block.splitlines() for block in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)]
    grids = [[[cell(word.strip()) for word in line.split("|")[1:-1]] for line in block] for block in blocks]
    return [pd.DataFrame(grid[2:], columns=grid[0]) for grid in grids]


def upright(table: Any) -> Any:
    return table.set_index(table.columns[0]).T


def numbers(pattern: str, text: str) -> list[int]:
    found = re.search(pattern.replace("#", r"(\d+)").replace(" ", r"\s+"), text)
    assert found, pattern
    return [int(group) for group in found.groups()]


def key_of(table: Any) -> list[str]:
    for size in range(1, 4):
        keys = [list(each) for each in itertools.combinations(table, size)]
        if keys := [key for key in keys if not table.duplicated(key).any()]:
            assert len(keys) == 1, f"the sheet allows several keys: {keys}"
            return keys[0]
    raise AssertionError("the table has no key")


def rows(text: str, habits: Habits) -> Answers:
    customer, feed, purchase, visit = tables(text)
    covered, ordered = customer.store.isin(feed.store), customer.id.isin(purchase.customer_id)
    matches = visit.drop_duplicates("customer_id") if habits.slips else visit
    return {
        "purchase_key": key_of(purchase),
        "purchase_grain": {("order_id", "product"): "product-in-order"}[
            key_of(purchase)[0], key_of(purchase)[1]
        ],
        "visit_key": key_of(visit)[::-1],
        "visit_grain": f"customer-{key_of(visit)[1]}",
        "inner_rows": len(purchase.merge(matches, on="customer_id")),
        "left_rows": len(purchase.merge(matches, on="customer_id", how="left")),
        "no_orders": customer.id[covered & ~ordered].tolist(),
        "unknown": customer.id[~covered].tolist()[::-1],
        "average": habits.write(purchase.amount.mean()),
    }


def times(text: str, habits: Habits) -> Answers:
    features, payments, candidates = tables(text)
    today, window, delay, training = numbers(
        r"(?s)ran on day #.*next # days.*warehouse # days after.*again on day #", text
    )
    wait = window if habits.slips else window + delay
    known = payments[payments["ingestion day"] <= today].sort_values("event day")
    labelled = upright(candidates)[upright(candidates)["prediction day"] + wait <= training]
    return {
        "usable": features.feature[features["ingestion day"] <= today].tolist(),
        "paid": known.amount.sum(),
        "last_payment": known.amount.iloc[-1],
        "last_day": training - wait,
        "labelled": labelled.index.tolist(),
        "cancel_rate": habits.write(labelled["eventual label"].mean()),
    }


def splits(text: str, habits: Habits) -> Answers:
    log = upright(tables(text)[0])
    *users, first_day = numbers(r"(?s)row of users # and #.*row from day # on", text)
    held, late = log.user.isin(users), log.day >= first_day + habits.slips
    first, second = ["by-time" if "to come" in line else "by-user" for line in re.findall(r"\n\d\. .*", text)]
    return {
        "first_question": first,
        "second_question": second,
        "user_test": log.index[held].tolist(),
        "time_test": log.index[late].tolist(),
        "shared_users": len(set(log.user[late]) & set(log.user[~late])),
        "shared_days": len(set(log.day[held]) & set(log.day[~held])),
        "later_rows": (log.day[~held] > log.day[held].min()).sum(),
        "strict_train": log.index[~held & ~late].tolist(),
    }


def units(text: str, habits: Habits) -> Answers:
    sessions = upright(tables(text)[0])
    in_ms = np.vstack([sessions, numbers("took # ms and had # clicks", text)])
    in_s = in_ms / [1000, 1]
    scaler = StandardScaler().fit(in_s if habits.slips else in_s[:-1])
    means, scales = habits.write(scaler.mean_), habits.write(scaler.scale_)
    scaled = (in_s - means) / scales
    answers = {"means": means, "scales": scales, "scaled_new": habits.write(scaled[-1])}
    for name, X in [("ms", in_ms), ("s", in_s), ("scaled", scaled)]:
        nearest, _ = pairwise_distances_argmin_min(X[-1:], X[:-1])
        centers, _ = pairwise_distances_argmin_min(X[:-1], X[:2])
        answers[f"nearest_{name}"] = sessions.index[nearest[0]]
        answers[f"clusters_{name}"] = sessions.index[centers].tolist()
    answers["distance_s"] = habits.write(pairwise_distances_argmin_min(in_s[-1:], in_s[:-1])[1][0])
    return answers


def components(text: str, habits: Habits) -> Answers:
    train, classes = tables(text)
    model, held_out = PCA().fit(train.to_numpy()), np.array(numbers(r"row, \(#, #\)", text))
    covariance = habits.write(train.cov(ddof=0 if habits.slips else 1).to_numpy())
    variance, direction, share = (
        model.explained_variance_[0],
        model.components_[0],
        model.explained_variance_ratio_[0],
    )
    if habits.digits < 15:
        # By hand, from the numbers that were written down.
        (a, b), (_, d) = covariance
        variance = habits.write((a + d) / 2 + np.hypot((a - d) / 2, b))
        direction, share = np.array([b, variance - a]) / np.hypot(b, variance - a), variance / (a + d)
    direction = habits.write(habits.sign * direction)

    p, q = [np.array(re.findall(r"(\d+), (\d+)", points), dtype=float) for points in classes.iloc[:, 1]]
    second = PCA().fit(np.vstack([p, q]))
    assert np.allclose(abs(second.components_), 0.5**0.5), "the sheet misstates the directions"
    names = ["u" if x * y > 0 else "v" for x, y in second.components_]
    p, q = second.transform(p), second.transform(q)
    (separating,) = np.flatnonzero((p.max(axis=0) < q.min(axis=0)) | (q.max(axis=0) < p.min(axis=0)))
    return {
        "center": habits.write(model.mean_),
        "covariance": covariance,
        "top_variance": habits.write(variance),
        "direction": direction,
        "share": habits.write(share),
        "score": habits.write((held_out - model.mean_) @ direction),
        "kept": names[0],
        "separating": names[separating],
        "separating_share": habits.write(second.explained_variance_ratio_[separating]),
    }


SOLVERS: dict[str, Callable[[str, Habits], Answers]] = {
    "PL.01": rows,
    "PL.02": times,
    "PL.03": splits,
    "PL.04": units,
    "PL.05": components,
}


def solve(sheet: str, habits: Habits) -> dict[str, Answers]:
    """The answers to `problems.md`, by exercise and part, as plain values."""
    sections = {section.split()[0]: section for section in sheet.split("\n## ")[1:]}
    return {
        exercise: {
            part: np.asarray(value).tolist() for part, value in solver(sections[exercise], habits).items()
        }
        for exercise, solver in SOLVERS.items()
    }
