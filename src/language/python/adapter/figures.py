"""A Matplotlib backend that draws off screen and, as Jupyter does, closes the figures that it shows."""

from __future__ import annotations

import base64
import io

from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas  # noqa: F401

MAX_PICTURES, DOTS_PER_INCH, MAX_DOTS = 8, 90, 1400
# The figures that were shown, as PNG in Base64; None while nobody wants them.
pictures: list[str] | None = None


def show(*arguments: object, **options: object) -> None:
    from matplotlib import pyplot

    for number in pyplot.get_fignums():
        figure = pyplot.figure(number)
        is_blank = not any(axes.has_data() or axes.texts or axes.tables for axes in figure.axes)
        if pictures is not None and len(pictures) < MAX_PICTURES and not is_blank:
            png, dpi = io.BytesIO(), min(DOTS_PER_INCH, MAX_DOTS / max(figure.get_size_inches()))
            figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight")
            pictures.append(base64.b64encode(png.getvalue()).decode())
        pyplot.close(figure)
