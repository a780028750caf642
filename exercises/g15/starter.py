"""G15.06: a small data toolkit. Replace each `raise NotImplementedError` with your code.

A matrix is a list of rows, such as [[1, 2], [3.5, 4]], and may hold ints or floats. It is empty if
it has no rows or no columns, and ragged if its rows differ in length.

The functions are called with positional arguments, many times in one process, and with seeds from 0
to 2**32 - 1. You may return lists, tuples, or NumPy or pandas values. Printing costs nothing, nor does
code under `if __name__ == "__main__":`, and you may import other files from this folder.
"""


def split_groups(groups, seed=21):
    """Split rows into three partitions, keeping each group whole.

    `groups` holds one string per row. Return {"train": [...], "validation": [...], "test": [...]}:
    lists of row indices, in any order, that hold every index exactly once. Give the partitions 60,
    20 and 20 percent of the groups. None may be empty, or two or more groups from its share.

    Any shuffle will do, but the seed alone must decide where each group goes: the same on every
    call, in any order of the rows, and under any PYTHONHASHSEED. Different seeds give different
    splits. Leave the state of `random` and `numpy.random` as it was.

    Raise ValueError if there are fewer than five groups.
    """
    raise NotImplementedError


def fit_scaler(X):
    """Return {"mean": [...], "scale": [...]}, with a number for each column of the matrix X.

    The scale is the population standard deviation, or 1 for a constant column.

    Raise ValueError if X is empty or ragged.
    """
    raise NotImplementedError


def transform(X, scaler):
    """Return the rows of X as (x - mean) / scale, from the scaler given: a dict of two lists.

    Change neither X nor the scaler.

    Raise ValueError if X is empty or ragged, or if the scaler has another width.
    """
    raise NotImplementedError


def kmeans(X, initial, steps=50):
    """Run at most `steps` cycles of k-means on the rows of X, from the centers in `initial`.

    A cycle assigns each point to its nearest center, and then moves each center to the mean of its
    points. A tie goes to the lowest index, and a center with no points stays where it is. You may
    stop once the labels or the centers repeat. Change neither X nor `initial`.

    Return a dict of:
        "centers": the centers after the last cycle, in the order of `initial`
        "labels":  for each point, the index of the nearest returned center, counted from 0
        "sse":     the sum of squared distances for those labels and centers
        "history": for each cycle, that sum after its update, before or after reassigning the points

    Raise ValueError if X or `initial` is empty or ragged, if their widths differ, if there are more
    centers than points, or if `steps` is below 1.
    """
    raise NotImplementedError


def fixture(seed=21, n_groups=30):
    """Return test data: a list of rows {"group": ..., "x": ..., "y": ...}, four for each group.

    "group" is a string, and "x" is two values, each uniform between -2 and 2. "y" is 1 if

        x[0] + 0.6 * x[1] + effect + noise

    is positive, and else 0. The effect is drawn once per group, uniform between -0.3 and 0.3. The
    noise is drawn for each row, uniform between -0.4 and 0.4.

    The same seed gives the same rows, and different seeds give different ones. Leave the state of
    `random` and `numpy.random` as it was.
    """
    raise NotImplementedError
