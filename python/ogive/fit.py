"""What the results of all three families share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import pandas as pd

from ogive.bank import Bank
from ogive.errors import InputError, warn
from ogive.summary import Section, Summary, as_text


class Fit(ABC):
    """A calibration. Costly results are computed on first use.

    `notes` lists all that the fit did or found; `attention` is the part that was also warned about.
    """

    def __init__(self, notes: Iterable[str | tuple[str, bool]], failure: str | None = None) -> None:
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

    @property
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
        rest = [note for note in self.notes if note not in self.attention and note != self.failure]
        return as_text(self.title, self.failure, self.attention, sections, rest)

    def _add_notes(self, notes: Iterable[str | tuple[str, bool]]) -> None:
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
