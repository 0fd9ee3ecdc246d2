"""Turn answers and judgements into measures."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ogive import _core, dual, rasch_cj, sdt
from ogive.bank import Bank, load_bank
from ogive.data.long import LongResponses, long_responses
from ogive.dual.fit import fit_dual
from ogive.errors import InputError, OgiveWarning
from ogive.rasch_cj.fit import fit_rasch_cj
from ogive.scores import Status
from ogive.sdt import fit_sdt

if TYPE_CHECKING:
    from ogive import study
    from ogive.data.files import read_comparisons, read_rankings, read_responses, read_table
    from ogive.study import run_study
else:

    def __getattr__(name: str) -> Any:
        """Studies and file readers load on first use, which keeps `import ogive` quick."""
        if name not in __all__:
            raise AttributeError(f"module 'ogive' has no attribute {name!r}")
        module = import_module("ogive.data.files" if name.startswith("read_") else "ogive.study")
        return module if name == "study" else getattr(module, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__: str = _core.version()
instruction_set: str = _core.instruction_set()

__all__ = [
    "Bank",
    "InputError",
    "LongResponses",
    "OgiveWarning",
    "Status",
    "dual",
    "fit_dual",
    "fit_rasch_cj",
    "fit_sdt",
    "instruction_set",
    "load_bank",
    "long_responses",
    "rasch_cj",
    "read_comparisons",
    "read_rankings",
    "read_responses",
    "read_table",
    "run_study",
    "sdt",
    "study",
]
