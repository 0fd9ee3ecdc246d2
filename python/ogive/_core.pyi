# The private extension, built from cpp/bindings. The modules that call it carry the types.
from typing import Any

def __getattr__(name: str) -> Any: ...
