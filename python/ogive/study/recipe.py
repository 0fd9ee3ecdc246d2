"""A replicate's work: a family's built-in recipe, or the user's own functions."""

import inspect
import pickle
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module, util
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from ogive.errors import InputError, quoted
from ogive.study.fingerprint import digest, fingerprints
from ogive.study.generators import pickled
from ogive.study.measures import require_convergence

BUILT_IN = ("dual", "sdt", "rasch_cj")
REQUIRED = inspect.Parameter.empty
# What each kind of function takes before its settings.
LEADING = {
    "recipe": ("rng",),
    "simulate": ("rng",),
    "fit": ("data",),
    "measure": ("fit", "data"),
    "check": (),
}


@dataclass(frozen=True)
class Step:
    """A function, called with those of a cell's settings that it names."""

    function: Callable[..., Any]
    defaults: dict[str, Any]
    takes_any: bool

    def __call__(self, settings: Mapping[str, Any], *leading: Any) -> Any:
        own = {name: settings[name] for name in settings if self.takes_any or name in self.defaults}
        return self.function(*leading, **own)


@dataclass(frozen=True)
class Recipe:
    name: str
    steps: dict[str, Step]

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Every setting that a step names; REQUIRED where one of them has no default."""
        pairs = [pair for step in self.steps.values() for pair in step.defaults.items()]
        return dict(pairs) | {name: value for name, value in pairs if value is REQUIRED}

    @property
    def takes_any(self) -> bool:
        return any(step.takes_any for role, step in self.steps.items() if role != "check")

    @cached_property
    def pickled_steps(self) -> bytes:
        return pickled(self.steps)

    def __reduce__(self) -> tuple[Any, ...]:
        """The functions, and the data that they read, are pickled once for all batches."""
        return _unpickled, (self.name, self.pickled_steps)

    def identity(self) -> dict[str, str]:
        """What must stay the same for results to be comparable."""
        if self.name in BUILT_IN:
            return {"recipe": self.name}
        working = {role: step.function for role, step in self.steps.items() if role != "check"}
        return {"recipe": self.name} | {f"'{k}'": v for k, v in fingerprints(working).items()}

    def check(self, settings: Mapping[str, Any]) -> None:
        if "check" in self.steps:
            self.steps["check"](settings)

    def run(self, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        if "recipe" in self.steps:
            return self.steps["recipe"](settings, rng)
        data = self.steps["simulate"](settings, rng)
        fit = self.steps["fit"](settings, data)
        require_convergence(fit)
        return self.steps["measure"](settings, fit, data)


def _unpickled(name: str, steps: bytes) -> Recipe:
    return Recipe(name, pickle.loads(steps))


def read_recipe(given: Mapping[str, Any], folder: Path) -> Recipe:
    """`given` has the grid's functions by role. Files that they name are relative to `folder`."""
    roles = set(given) - {"check"}
    if roles not in ({"recipe"}, {"simulate", "fit", "measure"}):
        raise InputError(
            f"Give either a recipe ({quoted(BUILT_IN)} or a function), or the three functions "
            "simulate, fit and measure."
        )
    name = given.get("recipe")
    if isinstance(name, str) and ":" not in name:
        if (family := name.replace("-", "_")) not in BUILT_IN or "check" in given:
            raise InputError(
                f"recipe is '{name}'. Use one of {quoted(BUILT_IN)}, which check their own "
                "settings, or name a function as 'file.py:function'."
            )
        design = import_module(f"ogive.study.recipes.{family}").Design
        defaults = _step("check", design).defaults
        steps = {"check": design.checked, "recipe": design.replicate}
        return Recipe(family, {role: Step(own, defaults, False) for role, own in steps.items()})
    files: dict[Path, Any] = {}
    return Recipe(
        "custom",
        {role: _step(role, _function(role, own, folder, files)) for role, own in given.items()},
    )


def _step(role: str, function: Callable[..., Any]) -> Step:
    leading = LEADING[role]
    try:
        signature = inspect.signature(function)
        taken = signature.bind_partial(*leading).arguments
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The {role} function must begin with the arguments {', '.join(leading)}."
        ) from error
    rest = [own for name, own in signature.parameters.items() if name not in taken]
    named = [own for own in rest if own.kind in (own.POSITIONAL_OR_KEYWORD, own.KEYWORD_ONLY)]
    takes_any = any(own.kind == own.VAR_KEYWORD for own in rest)
    return Step(function, {own.name: own.default for own in named}, takes_any)


def _function(role: str, given: Any, folder: Path, files: dict[Path, Any]) -> Callable[..., Any]:
    function = given
    module: Any
    if isinstance(given, str) and ":" in given:
        place, _, name = given.rpartition(":")
        try:
            if not place.endswith(".py"):
                module = import_module(place)
            elif (module := files.get(path := (folder / place).resolve())) is None:
                module = files[path] = _run_file(path)
        except Exception as error:
            raise InputError(f"{place} could not be loaded: {error!r}. Correct it.") from error
        function = getattr(module, name, None)
    if not callable(function):
        raise InputError(
            f"{role} is {given!r}, which is no function. Give one, or name one as "
            "'file.py:function' or 'package.module:function'."
        )
    return function  # type: ignore[no-any-return]


def _run_file(path: Path) -> Any:
    """Its functions travel to workers by value, so they need no copy of the file."""
    module = util.module_from_spec(
        util.spec_from_file_location(f"_study_{digest(path.name)}", path)  # type: ignore[arg-type]
    )
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it, as a script has
    # Not through the loader, whose cached bytecode can miss an edit made within a second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)
    return module
