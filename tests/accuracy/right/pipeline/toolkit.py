"""In scikit-learn, with tables for output, the columns that a merge leaves, and k-means from its own start."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

customers = pd.read_csv("customers.csv")
orders = pd.read_csv("orders.csv")
visits = pd.read_csv("visits.csv")

known_orders = customers.merge(orders).query("ingested_on <= predicted_on")

table = customers.copy()
for rows, column, count, total in [
    (known_orders, "amount", "n_orders", "spent"),
    (visits, "minutes", "n_visits", "minutes"),
]:
    sums = rows.groupby("customer_id")[column].agg(["count", "sum"]).set_axis([count, total], axis=1)
    table = table.merge(sums.reset_index(), how="left").fillna(0).astype({count: int})

split = pd.cut(table.predicted_on, [-np.inf, 106, 120, np.inf], labels=["train", "gap", "test"])
X = table[["n_orders", "spent", "n_visits", "minutes"]]
model = make_pipeline(StandardScaler(), PCA(2), KMeans(3, n_init=10, random_state=0))
model.set_output(transform="pandas").fit(X[split == "train"])
scaled = model[:1].transform(X)
scores = model[:2].transform(X)
centers = model[-1].cluster_centers_
table_with_clusters = table.assign(cluster=model.predict(X))
cluster = table_with_clusters.cluster.tolist()

test = table_with_clusters[split == "test"]
rates = test.groupby(["cluster", "coupon"]).cancelled.agg(["count", "mean"]).set_axis(["n", "rate"], axis=1)
overall = test.groupby("coupon").cancelled.mean()
