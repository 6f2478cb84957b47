"""The parser that comes with the package. NOTICE.md has its credits and terms."""

import tempfile
from functools import cache
from importlib import resources
from pathlib import Path

from preptensor.storage.folder import Finished
from preptensor.storage.paths import PathLike


def open_parser(path: PathLike | None) -> Finished:
    return Finished(_folder() if path is None else path, "parser")


def _folder() -> Path:
    own = resources.files(__name__) / "parser"
    return own if isinstance(own, Path) else Path(_unpacked().name)


@cache
def _unpacked() -> tempfile.TemporaryDirectory:
    """On a cluster the package may be a zip."""
    folder = tempfile.TemporaryDirectory()
    for file in (resources.files(__name__) / "parser").iterdir():
        Path(folder.name, file.name).write_bytes(file.read_bytes())
    return folder
