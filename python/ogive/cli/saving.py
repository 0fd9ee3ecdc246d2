"""Output that appears whole or not at all, and replaces nothing unless asked."""

import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ogive.cli import handling
from ogive.errors import InputError, quoted

overwrite_option = click.option(
    "--overwrite", "--force", is_flag=True, help="Replace results that are already there."
)


def refuse_overwriting(targets: Iterable[Path], overwrite: bool) -> None:
    """The command's own input files are refused even with `overwrite`."""
    existing = [target for target in targets if target.exists()]
    context = click.get_current_context()
    values = [value for name, value in context.params.items() if name != "out"]
    given = [part for value in values for part in (value if isinstance(value, tuple) else [value])]
    inputs = [path for path in given if isinstance(path, str | Path) and os.path.exists(path)]
    for target in existing:
        if target.is_dir() or any(map(target.samefile, inputs)):
            raise InputError(f"{target} is an input file or a folder. Choose another --out.")
    if existing and not overwrite:
        raise InputError(
            f"Results would replace {quoted(existing, 4)}, which already exists. Choose another "
            "--out, or add --overwrite."
        )


@contextmanager
def staged(folder: Path, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """A place to write files that move into `folder` together, if all goes well."""
    folder = folder.resolve()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    with TemporaryDirectory(dir=nearest, prefix=".ogive-partial-") as staging:
        yield Path(staging)
        with handling([signal.SIGINT, signal.SIGTERM], signal.SIG_IGN):
            folder.mkdir(parents=True, exist_ok=True)
            files = {folder / file.name: file for file in Path(staging).iterdir()}
            for path in stale:
                if folder / path.name not in files:
                    path.unlink(missing_ok=True)
            for target, file in files.items():
                if target.exists():
                    shutil.copymode(target, file)  # private results stay private
                file.replace(target)
