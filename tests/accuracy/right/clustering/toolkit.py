"""pandas, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import silhouette_samples


def inertia(X, labels):
    table = pd.DataFrame(X, index=labels)
    return ((table - table.groupby(level=0).transform("mean")) ** 2).to_numpy().sum()


def agglomerative(X, k, method):
    if not 0 < k <= len(X):
        raise ValueError("bad k")
    return fcluster(linkage(X, method), k, "maxclust") if k < len(X) else np.arange(k)


def silhouette(X, labels):
    return pd.Series(silhouette_samples(X, labels))
