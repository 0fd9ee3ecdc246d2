"""Figures, colours and labels."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import NDArray

from ogive.data.tables import label_text
from ogive.errors import InputError, quoted

Numbers: TypeAlias = NDArray[np.float64]

# Told apart under the common forms of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#c8401e"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", RED, "#6b5b95", "#555555")
INK, GREY, FAINT = "#222b35", "#7a8490", "#e6e9ed"
WIDTH = 9.0
MOST_POINTS = 2000
MOST_LABELS = 12
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class NotebookFigure(Figure):
    """Shows in a notebook although pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


@dataclass(frozen=True)
class Plot:
    """One kind of plot. `draw` fills a figure, takes the user's options and returns a caption."""

    title: str
    draw: Callable[..., str]
    obstacle: str | None = None  # why this fit cannot have the plot
    in_report: bool = True

    def figure(self, **options: Any) -> tuple[Figure, str]:
        accepted = list(signature(self.draw).parameters)[1:]
        if unknown := [name for name in options if name not in accepted]:
            remedy = f"Use {quoted(accepted)}." if accepted else "It takes none."
            raise InputError(f"This plot has no option {quoted(unknown)}. {remedy}")
        figure = NotebookFigure(layout="constrained")
        caption = self.draw(figure, **options)
        for text in figure.findobj(Text):
            text.set_usetex(False)  # labels must never reach TeX
        return figure, caption


def label(value: object, longest: int = 28) -> str:
    """A user's text, on one line, as Matplotlib must be given it to draw it literally."""
    text = _UNPRINTABLE.sub(" ", str(value))
    if len(text) > longest:
        # Long names tend to share a stem and differ at the end.
        tail = longest // 3
        text = f"{text[: longest - tail - 1]}…{text[-tail:]}"
    # Legends leave out labels that start with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def labels(values: Iterable[object], longest: int) -> list[str]:
    """Long names first lose the opening words that all share, as a survey's questions do."""
    texts = list(map(str, values))
    places = zip(*(text[:-1] for text in texts), strict=False)
    shared = "".join(own[0] for own in takewhile(lambda own: len(set(own)) == 1, places))
    stem = re.match(r"(.*[\W_])?", shared)
    if stem and stem.end() > 1 and len(set(texts)) > 1 and max(map(len, texts)) > longest:
        texts = [f"…{text[stem.end() :]}" for text in texts]
    return [label(text, longest) for text in texts]


def colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def panels(
    figure: Figure, count: int = 1, columns: int = 1, height: float = 3.8, **options: Any
) -> list[Axes]:
    """`count` axes in rows of `columns`, each row `height` inches high."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure.set_size_inches(WIDTH, rows * height + 0.5)
    grid: list[Axes] = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in range(count, len(grid)):
        grid[spare - columns].tick_params(labelbottom=True)
        grid[spare].remove()
    for axes in grid[:count]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(color=GREY, labelsize=9)
    return grid[:count]


def title(axes: Axes, text: str) -> None:
    # A fixed height spares Matplotlib a costly search for a free one.
    axes.set_title(text, loc="left", fontsize=10, y=1)


def legend(axes: Axes) -> None:
    """The axes' entries, above the whole figure, where they hide no data."""
    handles, names = axes.get_legend_handles_labels()
    if 0 < len(handles) <= 2 * len(PALETTE):
        axes.figure.legend(
            handles, names, loc="outside upper right", ncols=4, frameon=False, fontsize=9
        )


def dots(axes: Axes, x: Any, y: Any, color: str = BLUE, **options: Any) -> None:
    """Smaller and fainter when there are many."""
    size, alpha = (5.5, 0.9) if len(x) <= 100 else (4, 0.6) if len(x) <= 600 else (3, 0.4)
    options = {"markersize": size, "alpha": alpha, "markeredgewidth": 0, "marker": "o"} | options
    axes.plot(np.asarray(x), np.asarray(y), linestyle="none", color=color, **options)


def name_points(axes: Axes, names: Iterable[object], x: Any, y: Any) -> None:
    """Labels the first few points, passing over those that would overprint an earlier one."""
    to_share = axes.transLimits
    axes.autoscale_view()
    placed: list[Numbers] = []
    for name, point in zip(names, zip(x, y, strict=True), strict=True):
        share = to_share.transform(point)
        if any((np.abs(share - other) < (0.12, 0.04)).all() for other in placed):
            continue
        side = -1 if share[0] > 0.7 else 1
        axes.annotate(
            label(name, 20),
            point,
            xytext=(5 * side, 3),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            fontsize=8,
            in_layout=False,
        )
        placed.append(share)
        if len(placed) == MOST_LABELS:
            return


def evenly(values: Any, most: int) -> NDArray[np.intp]:
    """The positions of finite values, lowest first; at most `most`, at evenly spaced ranks."""
    numbers = np.asarray(values, dtype=float)
    finite = np.flatnonzero(np.isfinite(numbers))
    order: NDArray[np.intp] = finite[np.argsort(numbers[finite], kind="stable")]
    if len(order) > most:
        order = order[np.linspace(0, len(order) - 1, most).round().astype(int)]
    return order


def share_shown(shown: int, total: int, what: str) -> str:
    """A caption's last sentence, if a plot leaves some out."""
    if shown == total:
        return ""
    return f" Shown are {shown:,} of the {total:,} {what}, evenly spaced in rank."


def chosen(option: str, wanted: Any, names: Sequence[Any], most: int) -> list[int]:
    """The positions in `names` of the one name, or the several, that a user asked for."""
    listed = list(wanted) if np.iterable(wanted) and not isinstance(wanted, str) else [wanted]
    if not 0 < len(listed) <= most:
        raise InputError(f"{option} has {len(listed)} names. Give 1 to {most}.")
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        places.setdefault(label_text(name), place)
    if unknown := [name for name in listed if label_text(name) not in places]:
        raise InputError(
            f"{option} has {quoted(unknown)}, which this plot cannot show. Choose among "
            f"{quoted(places)}."
        )
    return [places[label_text(name)] for name in listed]
