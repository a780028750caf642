"""In NumPy, with the signs that its SVD gives, and with clusters numbered from 1."""

import numpy as np
import pandas as pd

customers = pd.read_csv("customers.csv")
orders = pd.read_csv("orders.csv")
visits = pd.read_csv("visits.csv")
ids, day = customers.customer_id.to_numpy(), customers.predicted_on.to_numpy()

known_orders = orders[orders.ingested_on.to_numpy() <= day[np.searchsorted(ids, orders.customer_id)]]

bought = ids[:, None] == known_orders.customer_id.to_numpy()
browsed = ids[:, None] == visits.customer_id.to_numpy()
amounts, minutes = known_orders.amount.to_numpy(), visits.minutes.to_numpy()
X = np.column_stack([bought.sum(axis=1), bought @ amounts, browsed.sum(axis=1), browsed @ minutes])
table = customers.copy()
table[["n_orders", "spent", "n_visits", "minutes"]] = X

split = np.where(day <= 106, "train", np.where(day >= 121, "test", "gap"))
train = split == "train"
scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
scores = scaled @ np.linalg.svd(scaled[train]).Vh[:2].T

centers, previous = scores[:3], None
while not np.array_equal(centers, previous):
    cluster = 1 + ((scores[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
    previous, centers = centers, np.array([scores[train & (cluster == k)].mean(axis=0) for k in (1, 2, 3)])

cancelled, coupon, test = table.cancelled.to_numpy(), table.coupon.to_numpy(), split == "test"
rows = []
for k, sent in sorted(set(zip(cluster, coupon))):
    outcomes = cancelled[test & (cluster == k) & (coupon == sent)]
    rows.append((k, sent, len(outcomes), outcomes.mean()))
rates = pd.DataFrame(rows, columns=["cluster", "coupon", "n", "rate"])
overall = {sent: cancelled[test & (coupon == sent)].mean() for sent in ("yes", "no")}
