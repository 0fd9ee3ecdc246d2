"""The result of a Rasch calibration."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ogive.arguments import per_person
from ogive.bank import Bank, bank_with_codes
from ogive.cached import cached_table
from ogive.data.persons import Persons
from ogive.data.responses import Responses
from ogive.data.tables import INTEGER_TEXT, is_count
from ogive.errors import InputError, Note
from ogive.fit import Fit
from ogive.rasch_cj.columns import label_column
from ogive.rasch_cj.summary import rasch_sections
from ogive.summary import Section

_UNPLACED = (
    "Alone, the {0} cannot place everyone, as some group never wins or never loses against the "
    "rest. So location_{0} is empty."
)
_INFLATION = 0.15
_INFLATED = (
    "The scale separation reliability of the {} is well above their split-half reliability. "
    "Adaptive pairing, few judgements and judges who disagree all inflate it. Report both."
)


class Invariance:
    """Whether the frames agree. What a mode does not test is None."""

    def __init__(self, core: Any, mode: str, read: Callable[[str], pd.DataFrame]) -> None:
        self._core, self._mode, self._read = core, mode, read

    @property
    def n_contrasts(self) -> int:
        """In item mode this also counts the contrasts that are withheld."""
        return int(self._core.overview.contrasts) if self.persons is None else len(self.persons)

    @cached_table
    def lr(self) -> pd.DataFrame | None:
        """The likelihood-ratio test of one scale against a scale per frame."""
        return self._table("lr", "items")

    @cached_table
    def items(self) -> pd.DataFrame | None:
        return self._table("contrasts", "items")

    @cached_table
    def persons(self) -> pd.DataFrame | None:
        return self._table("contrasts", "persons")

    def _table(self, name: str, mode: str) -> pd.DataFrame | None:
        return self._read(name) if mode == self._mode else None


class RaschFit(Fit):
    """Made by `ogive.fit_rasch_cj`.

    Attributes:
        mode: "items" or "persons".
        frames: The sources of evidence. The first is the `reference`.
        n: The numbers of `persons`, `comparisons` and `rankings` that were used.
        collapsed_units, runaway_units: Frames whose unit fell below 0.001 or rose above 1000.
        is_adaptive: Whether persons were placed as adaptive pairing requires.
        has_classes: Whether the units allow for judging within classes of unequal ability.
    """

    family = "rasch_cj"

    def __init__(
        self,
        core: Any,
        mode: str,
        unit_estimator: str,
        prior_sd: float | None,
        tests: dict[str | None, Responses],
        notes: list[Note],
        threads: int,
    ) -> None:
        self._core, self._tests, self._threads = core, tests, threads
        self._has_named_tests = bool(tests) and None not in tests
        overview = core.overview
        self.mode = mode
        self.unit_estimator = (
            unit_estimator if mode == "persons" or overview.is_corrected else "joint"
        )
        self.prior_sd = prior_sd
        self.frames: list[str] = overview.frames
        self.reference = self.frames[0]
        self.loglik: float = overview.loglik
        self.loglik_separate: float = overview.loglik_separate
        self.iterations: int = overview.iterations
        self.n: dict[str, int] = {
            name: getattr(overview, name) for name in ("persons", "comparisons", "rankings")
        }
        self.collapsed_units: list[str] = overview.collapsed_units
        self.runaway_units: list[str] = overview.runaway_units
        self.has_judges: bool = overview.has_judges
        self.exact: bool = overview.is_exact
        self.is_adaptive: bool = overview.is_adaptive
        self.has_classes: bool = overview.has_classes
        self._is_corrected: bool = overview.is_corrected
        are_integers = [test.persons.has_integer_labels for test in tests.values()]
        self._read = partial(_read_table, core, threads, bool(tests) and all(are_integers))
        self.invariance = Invariance(core, mode, self._read)
        super().__init__([*notes, *overview.notes], overview.failure or None)

    @property
    def title(self) -> str:
        sizes = ", ".join(f"{count:,} {name}" for name, count in self.n.items() if count)
        work = "calibration of items" if self.mode == "items" else "measurement of persons"
        return f"Rasch {work}: {sizes}"

    @cached_table
    def items(self) -> pd.DataFrame:
        return self._table("items")

    @cached_table
    def persons(self) -> pd.DataFrame:
        """In item mode Warm's estimates, test after test. Empty without responses."""
        if self.mode == "persons":
            table = self._table("persons")
            if "test" in table:
                table["test"] = table["test"].mask(table["test"] == "")
            for frame in ("comparisons", "rankings"):
                if table[frame].any() and table[f"location_{frame}"].isna().all():
                    self._add_notes([_UNPLACED.format(frame)])
            if None in self._tests and not is_count(self._tests[None].persons.index):
                table.index = _extended_index(self._tests[None].persons, table["person"])
            return table
        columns = self._core.table("persons", self._threads)
        if None in self._tests:
            return self._tests[None].persons.table(columns)
        labels: list[Any] = []
        for test in self._tests.values():
            rows = range(len(labels) + 1, len(labels) + len(test.persons) + 1)
            labels += (
                list(test.persons.labels())
                if test.persons.has_labels
                else [f"P{row}" for row in rows]
            )
        sizes = [len(test.persons) for test in self._tests.values()]
        names = {"test": np.repeat(np.array(list(self._tests), object), sizes)} if sizes else {}
        return pd.DataFrame({"person": labels, **names, **columns})

    @cached_table
    def thresholds(self) -> pd.DataFrame:
        return self._table("thresholds")

    @cached_table
    def anchors(self) -> pd.DataFrame:
        """The thresholds, in the form that `anchors=` and `Bank.from_table` take."""
        return self._table("anchors")

    @cached_table
    def units(self) -> pd.DataFrame:
        return self._table("units")

    @cached_table
    def objects(self) -> pd.DataFrame | None:
        """The judged items and thresholds; None in person mode."""
        return self._table("objects") if self.mode == "items" else None

    @cached_table
    def frame_locations(self) -> pd.DataFrame | None:
        """Each frame's own item locations, moved onto the common scale; None in person mode."""
        return self._table("frame_locations") if self.mode == "items" else None

    @cached_table
    def tests(self) -> Any:
        """In item mode the tests' names. In person mode named tests' units and shifts, or None."""
        if self.mode == "items":
            return self._core.overview.tests
        return self._table("tests") if self._has_named_tests else None

    @cached_property
    def cov(self) -> pd.DataFrame:
        """Of the thresholds in item mode, and of the fitted persons in person mode."""
        if self.mode == "persons":
            return self._covariance(
                "persons", lambda: self.persons["person"][~self.persons["extreme"]]
            )
        table = self.thresholds
        return self._covariance("thresholds", lambda: table["item"] + ":" + table["k"].astype(str))

    @cached_table
    def cov_items(self) -> pd.DataFrame | None:
        return (
            self._covariance("items", lambda: self.items["item"]) if self.mode == "items" else None
        )

    @cached_table
    def item_fit(self) -> pd.DataFrame:
        """Infit and outfit mean squares, and whether an item's thresholds are disordered."""
        return self._table("item_fit")

    @cached_table
    def score_table(self) -> pd.DataFrame:
        """The measure of each raw score on a whole test."""
        return self._table("score_table")

    @cached_table
    def judges(self) -> pd.DataFrame | None:
        """Each judge's infit and outfit; None if the judgements name no judges."""
        return self._table("judges") if self.has_judges else None

    @cached_table
    def clustered_se(self) -> pd.DataFrame | None:
        """Standard errors of the judged items or persons, with judges as clusters."""
        return self._table("clustered") if self.has_judges else None

    @cached_property
    def reliability(self) -> dict[str, float]:
        """Separation reliabilities and, with judges, each frame's split-half reliability."""
        reliability = dict(self._core.reliability(self._threads))
        for frame in self.frames:
            separation = reliability.get(f"{frame}_separation", 0)
            if separation - reliability.get(f"{frame}_split_half", 0) > _INFLATION:
                self._add_notes([(_INFLATED.format(frame), True)])
        return reliability

    def dif(self, groups: Any) -> pd.DataFrame:
        """How much harder each item is for each group than for the others.

        `groups` has a label per row of the responses, test after test, or is a mapping by
        identifier. A series is matched by its labels. Blanks are left out.
        """
        if not self._tests:
            raise InputError("dif compares the answers of groups. Fit responses too.")
        persons = Persons.joined([test.persons for test in self._tests.values()])
        labels = label_column(per_person("groups", groups, persons))
        return self._without_lone_test(_frame(self._core.dif(labels, self._threads)))

    @property
    def has_bank(self) -> bool:
        if self.mode == "persons" and len(self._tests) > 1:
            # A bank holds one set of thresholds for an item, but each test may have its own.
            distinct = self.anchors.drop_duplicates(["item", "k", "tau"])
            return self.converged and not distinct.duplicated(["item", "k"]).any()
        return self.converged and bool(self._tests)

    def sections(self) -> list[Section]:
        return rasch_sections(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("items", "persons", "thresholds", "anchors", "units", "objects", "frame_locations")
        tables = {
            name: getattr(self, name)
            for name in (*names, "item_fit", "score_table", "judges", "clustered_se")
        }
        tables["tests"] = self.tests if self.mode == "persons" else None
        tables |= {
            f"invariance_{name}": getattr(self.invariance, name) for name in ("lr", self.mode)
        }
        return {
            name: table
            for name, table in tables.items()
            if name in ("items", "persons") or (table is not None and len(table))
        }

    def _bank(self) -> Bank:
        core = self._core.bank(self._threads)
        tests = list(self._tests.values())
        labels = {
            item: own for test in tests for item, own in zip(test.items, test.labels, strict=True)
        }
        return bank_with_codes(core, [labels[item] for item in core.item_names], tests[0].missing)

    def _table(self, name: str) -> pd.DataFrame:
        return self._without_lone_test(self._read(name))

    def _without_lone_test(self, table: pd.DataFrame) -> pd.DataFrame:
        if not self._has_named_tests and "test" in table:
            del table["test"]
        return table

    def _covariance(self, of: str, labels: Any) -> pd.DataFrame:
        values = self._core.covariance(of, self._threads)
        names = pd.Index(labels()).rename(None)
        return pd.DataFrame(values, names, names, copy=False)


def _read_table(core: Any, threads: int, has_integer_labels: bool, name: str) -> pd.DataFrame:
    """The core knows persons by text, so integers are restored for joining with the input."""
    table = _frame(core.table(name, threads))
    labels = table.get("person") if has_integer_labels else None
    if labels is not None and labels.str.fullmatch(INTEGER_TEXT).all():
        table["person"] = labels.astype(np.int64)
    return table


def _extended_index(persons: Persons, labels: "pd.Series[Any]") -> pd.Index:
    """Those who were only judged come last. Where their labels do not fit, they count from −1."""
    index, others = persons.index, pd.Index(labels.iloc[len(persons) :].array)
    are_labels = persons.identifiers is None and others.dtype.kind == "i"
    if index.dtype.kind in "iu" and not are_labels:
        others = pd.Index(min(index.min(), 0) - 1 - np.arange(len(others)))
    return index.append(others.rename(index.name)) if len(others) else index


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    texts = {
        name: pd.Series([], dtype=str)
        for name, own in columns.items()
        if type(own) is list and not own
    }
    return pd.DataFrame(columns | texts, copy=False)
