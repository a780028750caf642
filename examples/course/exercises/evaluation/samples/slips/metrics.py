def split_by_time(days, n_test):
    rows = list(range(len(days)))
    return {"train": rows[:-n_test], "test": rows[-n_test:]}


def best_threshold(scores, labels):
    return min(scores)
