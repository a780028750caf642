"""Index loops and a home-made generator. k-means stops when the centers repeat."""


class Generator:
    def __init__(self, seed):
        self.state = seed % 2147483647 or 1

    def random(self):
        self.state = self.state * 48271 % 2147483647
        return self.state / 2147483647

    def within(self, limit):
        return limit * (2 * self.random() - 1)


def width_of(rows):
    if len(rows) == 0 or len(rows[0]) == 0:
        raise ValueError("empty")
    for row in rows:
        if len(row) != len(rows[0]):
            raise ValueError("ragged")
    return len(rows[0])


def split_groups(groups, seed=21):
    names = sorted(set(groups))
    n = len(names)
    if n < 5:
        raise ValueError("too few groups")
    generator = Generator(seed)
    names.sort(key=lambda _: generator.random())
    first, second = int(0.6 * n), int(0.8 * n)
    train, validation, test = names[:first], names[first:second], names[second:]
    return {
        "train": [i for i in range(len(groups)) if groups[i] in train],
        "validation": [i for i in range(len(groups)) if groups[i] in validation],
        "test": [i for i in range(len(groups)) if groups[i] in test],
    }


def fit_scaler(X):
    means, scales = [], []
    for j in range(width_of(X)):
        column = [row[j] for row in X]
        mean = sum(column) / len(column)
        variance = sum((x - mean) ** 2 for x in column) / len(column)
        means.append(mean)
        scales.append(variance**0.5 if variance > 0 else 1)
    return {"mean": means, "scale": scales}


def transform(X, scaler):
    if width_of(X) != len(scaler["mean"]):
        raise ValueError("another width")
    rows = [row[:] for row in X]
    for row in rows:
        for j in range(len(row)):
            row[j] = (row[j] - scaler["mean"][j]) / scaler["scale"][j]
    return rows


def distance(p, q):
    return sum((a - b) ** 2 for a, b in zip(p, q))


def nearest(point, centers):
    best, least = None, float("inf")
    for index, center in enumerate(centers):
        if distance(point, center) < least:
            best, least = index, distance(point, center)
    return best


def cost(X, labels, centers):
    return sum(distance(point, centers[label]) for point, label in zip(X, labels))


def kmeans(X, initial, steps=50):
    if width_of(X) != width_of(initial) or len(initial) > len(X) or steps <= 0:
        raise ValueError("bad arguments")
    centers = [center[:] for center in initial]
    history = []
    for _ in range(steps):
        labels = [nearest(point, centers) for point in X]
        before = [center[:] for center in centers]
        for k in range(len(centers)):
            members = [X[i] for i in range(len(X)) if labels[i] == k]
            if len(members) > 0:
                centers[k] = [sum(axis) / len(members) for axis in zip(*members)]
        history.append(cost(X, labels, centers))
        if centers == before:
            break
    labels = [nearest(x, centers) for x in X]
    sse = cost(X, labels, centers)
    return {"centers": centers, "labels": labels, "sse": sse, "history": history}


def fixture(seed=21, n_groups=30):
    source = Generator(seed)
    rows = []
    for number in range(n_groups):
        effect = source.within(0.3)
        for _ in range(4):
            x = [source.within(2), source.within(2)]
            noise = source.within(0.4)
            y = 1 if x[0] + 0.6 * x[1] + effect + noise > 0 else 0
            rows.append({"group": f"g{number}", "x": x, "y": y})
    return rows
