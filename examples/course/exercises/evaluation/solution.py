def recall(labels, predicted):
    return sum(label * guess for label, guess in zip(labels, predicted)) / sum(labels)


def split_by_time(days, n_test):
    rows = sorted(range(len(days)), key=days.__getitem__)
    return {"train": rows[:-n_test], "test": rows[-n_test:]}


def best_threshold(scores, labels):
    def right(threshold):
        return sum((score >= threshold) == label for score, label in zip(scores, labels))

    return max(sorted(scores), key=right)
