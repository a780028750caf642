def center(values):
    if not values:
        raise ValueError("there are no values")
    mean = sum(values) / len(values)
    return [value - mean for value in values]
