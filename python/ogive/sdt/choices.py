"""Keys and options as people write them, turned into the core's codes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from ogive.arguments import is_blank, is_by_name, is_single, per_item
from ogive.data.labels import Labels, MissingCodes, answer_key, as_numbers, labels_by_item
from ogive.data.long import LongResponses
from ogive.data.responses import ItemColumns
from ogive.data.tables import distinct_values, label_text
from ogive.errors import InputError, quoted


@dataclass(frozen=True)
class Choices:
    """How one item's answers are read. Without options, the core finds them."""

    key: float | None = None
    options: list[float] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)


def options_per_item(options: Any, items: Sequence[str]) -> list[Any]:
    """From one list, a list per item or a mapping by item. Text is split at | or else commas."""
    if options is None:
        return [None] * len(items)
    if not is_single(options) and not is_by_name(options) and all(map(is_single, options)):
        options = [list(options)] * len(items)
    elif isinstance(options, Mapping) and all(
        is_single(code) and isinstance(answer_key(code), float) for code in options.values()
    ):
        options = dict.fromkeys(items, options)
    return [
        label_text(own).split("|" if "|" in str(own) else ",")
        if own is not None and is_single(own)
        else own
        for own in per_item("options", options, items, required=False)
    ]


def declared_choices(item: str, key: object, options: Any) -> Choices:
    """Numbers are their own codes; other options are labels for 1, 2, ..."""
    codes = [answer_key(option) for option in options]
    numbers = [code for code in codes if isinstance(code, float)]
    labels: Labels = {}
    if len(numbers) < len(codes) or isinstance(options, Mapping):
        labels = labels_by_item(
            {item: options if isinstance(options, Mapping) else list(options)}, [item], 1
        )[0]
        numbers = list(labels.values())
    if answer_key(key) not in codes:
        raise InputError(
            f"The key of item '{item}' is '{label_text(key)}', which is not among its options "
            f"{quoted(options, 12)}. Correct the key, or declare the options."
        )
    return Choices(numbers[codes.index(answer_key(key))], numbers, labels)


def find_choices(
    item: str, m: float, key: object, options: Any, seen: Callable[[], list[Any]] = list
) -> Choices:
    """The options declared, else 1 to m or the first m letters if they fit, else those `seen`."""
    if is_blank(key):
        if options is not None:
            raise InputError(f"Item '{item}' has options but no key. Give its right option as key.")
        return Choices()
    if options is not None:
        return declared_choices(item, key, options)
    right = answer_key(key)
    answers = {answer_key(answer): label_text(answer) for answer in seen()}
    is_worded = any(isinstance(answer, str) for answer in answers)
    if isinstance(right, float) and not (is_worded and len(answers) == m):
        return Choices(right)
    if not (m >= 2 and m.is_integer()):
        return Choices(1.0)  # the core refuses this m
    letters = list(ascii_uppercase[: int(m)]) if m <= len(ascii_uppercase) else []
    folded = set(map(str.lower, letters))
    if letters and answers.keys() <= folded and (answers or right in folded):
        return declared_choices(item, key, letters)
    if len(answers) == m:
        return declared_choices(item, key, sorted(answers.values()))
    if len(answers.keys() & folded) > 1 and right in folded:
        return declared_choices(item, key, letters)  # reading then names the first other answer
    raise InputError(
        f"Item '{item}' has m = {m:g} and the key '{label_text(key)}', but its options are unclear"
        f"{' from the answers ' if answers else ''}{quoted(answers.values(), 12)}. Correct the "
        "key, declare the options, or list any answer that means missing in na_codes."
    )


def answers_seen(
    columns: ItemColumns, missing: MissingCodes, keys: list[Any]
) -> Callable[[int], list[Any]]:
    """Gives an item's distinct answers, unless they and its key are numbers, as the core reads."""
    has_text_key = [key is not None and isinstance(answer_key(key), str) for key in keys]

    def present(answers: list[Any]) -> list[Any]:
        return [answer for answer in answers if not missing.covers(answer_key(answer))]

    source = columns.answers
    if not isinstance(source, LongResponses):
        return lambda item: (
            present(distinct_values(source[item])[1])
            if has_text_key[item] or as_numbers(source[item]) is None
            else []
        )
    by_item: list[list[Any]] = [[] for _ in columns.items]
    if any(has_text_key) or as_numbers(source.answers) is None:
        rows, answers = distinct_values(source.answers)
        pairs = source.item_indices.astype(np.int64) * len(answers) + rows
        for pair in pd.unique(pairs[rows >= 0]).tolist():
            by_item[pair // len(answers)].append(answers[pair % len(answers)])
    return lambda item: present(by_item[item])
