"""Replace each `raise NotImplementedError` with your code. A label is 0 or 1."""


def recall(labels, predicted):
    """Return the share of the rows labelled 1 that are predicted 1. There is at least one."""
    raise NotImplementedError


def split_by_time(days, n_test):
    """Return {"train": [...], "test": [...]}: row indices, with the n_test latest rows in "test".

    Rows of the same day may go either way. Do not change `days`.
    """
    raise NotImplementedError


def best_threshold(scores, labels):
    """Return the score t for which predicting `score >= t` is right most often; of several, the lowest."""
    raise NotImplementedError
