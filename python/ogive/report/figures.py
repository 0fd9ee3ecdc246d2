"""A fit's plots as images for the page."""

import io
import threading
import warnings
from base64 import b64encode
from dataclasses import dataclass

import matplotlib.style

from ogive.errors import InputError
from ogive.plotting.canvas import INK, Plot

_STYLE = {
    # The browser draws the text, so labels in any script are legible.
    "svg.fonttype": "none",
    "svg.hashsalt": "ogive",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
}
# Matplotlib's settings belong to the whole process.
_SETTINGS = threading.Lock()


@dataclass(frozen=True)
class Image:
    """`source` is a data address, or None if the caption says why there is no plot."""

    title: str
    caption: str
    source: str | None = None


def as_image(plot: Plot) -> Image:
    """Drawn in the report's own style, whatever the user's settings."""
    picture = io.BytesIO()
    with _SETTINGS, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        try:
            figure, caption = plot.figure()
        except InputError as error:
            return Image(plot.title, f"Not drawn. {error}")
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}"
    return Image(plot.title, caption, source)
