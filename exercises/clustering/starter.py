"""CL.06: measuring and merging clusters. Replace each `raise NotImplementedError`.

X is a list of points, each a list of ints or floats, such as [[1, 2], [3.5, 4]].
Distances are Euclidean. `labels` holds each point's cluster: a whole number from 0,
with none skipped. No function may change its arguments.

The functions are called with positional arguments. You may return lists, tuples or
NumPy values. Printing costs nothing, nor does code under `if __name__ == "__main__":`.
"""


def inertia(X, labels):
    """Return the sum of the squared distances between points and their cluster means.

    Raise ValueError unless there is exactly one label per point.
    """
    raise NotImplementedError


def agglomerative(X, k, method):
    """Merge the two closest clusters until k are left, and return a label per point.

    Each point starts as a cluster of its own. Of all the distances between a point of
    one cluster and a point of another, the method "single" takes the smallest,
    "complete" the largest, and "average" their mean. Number the clusters as you like.
    No case depends on how you break a tie.

    Raise ValueError if k is below 1 or above the number of points, or if the method is
    none of these three.
    """
    raise NotImplementedError


def silhouette(X, labels):
    """Return a list with each point's silhouette, (b - a) / max(a, b).

    a is the point's mean distance to the other points of its own cluster, even those
    equal to it. b is the least of its mean distances to each of the other clusters.
    A point alone in its cluster has silhouette 0.

    Raise ValueError unless there is exactly one label per point, or if all the points
    are in one cluster.
    """
    raise NotImplementedError
