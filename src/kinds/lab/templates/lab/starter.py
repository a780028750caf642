def center(values):
    """Return a new list of the values, each minus their mean. Raise ValueError if there are none."""
    raise NotImplementedError
