"""Index loops. Merged clusters' distances come from the earlier ones, and a tie goes to the last pair."""


def distance(p, q):
    return sum((a - b) ** 2 for a, b in zip(p, q)) ** 0.5


def inertia(X, labels):
    if len(X) != len(labels):
        raise ValueError("one label per point")
    total = 0
    for label in set(labels):
        rows = [x for x, own in zip(X, labels) if own == label]
        total += sum(distance(p, q) ** 2 for p in rows for q in rows) / (2 * len(rows))
    return total


def agglomerative(X, k, method):
    if k < 1 or k > len(X) or method not in ("single", "complete", "average"):
        raise ValueError("bad arguments")
    gaps = [[distance(p, q) for q in X] for p in X]
    labels = list(range(len(X)))
    for _ in range(len(X) - k):
        alive = set(labels)
        _, i, j = max((-gaps[i][j], i, j) for i in alive for j in alive if i < j)
        m, n = labels.count(i), labels.count(j)
        for other in alive:
            a, b = gaps[i][other], gaps[j][other]
            merged = {"single": min(a, b), "complete": max(a, b), "average": (m * a + n * b) / (m + n)}
            gaps[i][other] = gaps[other][i] = merged[method]
        labels = [i if label == j else label for label in labels]
    return labels


def silhouette(X, labels):
    if len(X) != len(labels) or len(set(labels)) == 1:
        raise ValueError("bad labels")
    scores = []
    for point, own in zip(X, labels):
        totals = dict.fromkeys(labels, 0)
        for other, label in zip(X, labels):
            totals[label] += distance(point, other)
        if labels.count(own) == 1:
            scores.append(0)
            continue
        a = totals[own] / (labels.count(own) - 1)
        b = min(totals[label] / labels.count(label) for label in totals if label != own)
        scores.append((b - a) / max(a, b))
    return scores
