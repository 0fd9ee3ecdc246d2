"""What the results of all three families share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from ogive.bank import Bank
from ogive.errors import InputError, Note, quoted, warn
from ogive.summary import Section, Summary, as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ogive.plotting.canvas import Plot
    from ogive.report.page import Report
    from ogive.report.prose import Methods


class Fit(ABC):
    """A calibration. Costly results are computed on first use.

    `notes` lists all that the fit did or found; `attention` is the part that was also warned about.
    """

    # The package whose `plots` and `prose` modules describe the fit. They load on first use.
    family: ClassVar[str]

    def __init__(self, notes: Iterable[Note], failure: str | None = None) -> None:
        """Takes plain notes and the core's (text, is_warning) pairs, and why it failed, if so."""
        self.notes: list[str] = []
        self.attention: list[str] = []
        self.failure = failure
        if failure:
            self.notes.append(failure)
            warn(f"The fit did not converge: {failure}")
        self._add_notes(notes)

    @property
    def converged(self) -> bool:
        return self.failure is None

    @property
    @abstractmethod
    def title(self) -> str:
        """One line on what was fitted."""

    @property
    @abstractmethod
    def items(self) -> pd.DataFrame: ...

    @property
    @abstractmethod
    def persons(self) -> pd.DataFrame: ...

    @abstractmethod
    def sections(self) -> list[Section]:
        """The body of the summary."""

    @abstractmethod
    def _bank(self) -> Bank:
        """Raises InputError if there is none."""

    @property
    def has_bank(self) -> bool:
        return self.converged

    @cached_property
    def bank(self) -> Bank:
        """The calibrated items, for scoring new people."""
        if self.failure:
            raise InputError(f"There is no bank, because the fit did not converge: {self.failure}")
        return self._bank()

    def tables(self) -> dict[str, pd.DataFrame]:
        """The result tables, by the names of the files that the command line writes."""
        return {"items": self.items, "persons": self.persons}

    def summary(self) -> Summary:
        sections = self.sections()  # first, because results computed on first use may add notes
        return as_text(self.title, self.failure, self.attention, sections, self._other_notes())

    @property
    def plot_kinds(self) -> list[str]:
        """The kinds that `plot` can draw for this fit."""
        return [kind for kind, plot in self._plots().items() if not plot.obstacle]

    def plot(self, kind: str | None = None, **options: Any) -> "Figure":
        """A Matplotlib figure that pyplot does not track. Keep it with its `savefig`.

        Args:
            kind: One of `plot_kinds`; by default the first.
            options: Such as `items=` or `persons=`, which name those to draw.
        """
        plots, kinds = self._plots(), self.plot_kinds
        kind = kinds[0] if kind is None else kind
        if not isinstance(kind, str) or kind not in kinds:
            obstacle = plots[kind].obstacle if isinstance(kind, str) and kind in plots else None
            problem = f"This fit has no plot {kind!r}" + (f", as {obstacle}" if obstacle else "")
            raise InputError(f"{problem}. Use one of {quoted(kinds, len(kinds))}.")
        figure, _ = plots[kind].figure(**options)
        if not self.converged:
            figure.suptitle("NOT CONVERGED", x=0.01, ha="left", color="red", fontweight="bold")
        return figure

    def report(self, path: str | PathLike[str] | None = None) -> "Report":
        """One self-contained HTML page, as text. With `path`, it is also written, in one step."""
        from ogive.report.page import full_page

        page = full_page(self)
        if path is not None:
            page.save(path)
        return page

    def methods(self) -> "Methods":
        """A paragraph on how this fit was made, with references."""
        methods: Methods = self._module("prose").methods(self)
        return methods

    def _repr_html_(self) -> str:
        from ogive.report.page import notebook_summary

        return notebook_summary(self)

    def _plots(self) -> dict[str, "Plot"]:
        return dict(self._module("plots").plots(self))

    def _module(self, name: str) -> Any:
        return import_module(f"ogive.{self.family}.{name}")

    def _other_notes(self) -> list[str]:
        return [note for note in self.notes if note not in self.attention and note != self.failure]

    def _add_notes(self, notes: Iterable[Note]) -> None:
        for note in notes:
            text, is_warning = (note, False) if isinstance(note, str) else note
            if text in self.notes:
                continue
            self.notes.append(text)
            if is_warning:
                self.attention.append(text)
                warn(text)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}{'' if self.converged else ', NOT CONVERGED'}>"
