"""In pandas, labelled by customer. The first component has the sign that scikit-learn's does not."""

import numpy as np
import pandas as pd

customers = pd.read_csv("customers.csv", index_col="customer_id")
orders = pd.read_csv("orders.csv")
visits = pd.read_csv("visits.csv")

dated = orders.merge(customers.predicted_on, on="customer_id")
known_orders = dated[dated.ingested_on <= dated.predicted_on].drop(columns="predicted_on")

bought = known_orders.groupby("customer_id").agg(n_orders=("order_id", "nunique"), spent=("amount", "sum"))
browsed = visits.groupby("customer_id").agg(n_visits=("visit_id", "nunique"), minutes=("minutes", "sum"))
table = customers.join(bought).join(browsed).fillna(0)

split = pd.Series("gap", index=table.index)
split[table.predicted_on + 14 <= 120] = "train"
split[table.predicted_on > 120] = "test"

features = table[["n_orders", "spent", "n_visits", "minutes"]]
seen = features[split == "train"]
scaled = (features - seen.mean()) / seen.std(ddof=0)

basis = scaled[split == "train"]
directions = np.linalg.eigh(basis.cov()).eigenvectors[:, [3, 2]]
directions = directions * np.sign(directions[0]) * [-1, 1]
scores = (scaled - basis.mean()).dot(directions)


def nearest(rows, centers):
    return pd.DataFrame({at: ((rows - center) ** 2).sum(axis=1) for at, center in centers.iterrows()}).idxmin(
        axis=1
    )


past = scores[split == "train"]
centers = scores.head(3).reset_index(drop=True)
for _ in range(20):
    centers = past.groupby(nearest(past, centers)).mean()
cluster = nearest(scores, centers)

held_out = table.assign(cluster=cluster)[split == "test"]
rates = held_out.groupby(["coupon", "cluster"], as_index=False).agg(
    n=("cancelled", "size"), rate=("cancelled", "mean")
)
overall = (rates.rate * rates.n).groupby(rates.coupon).sum() / rates.groupby("coupon").n.sum()
