"""The parser that comes with the package. NOTICE.md has its credits and terms."""

from preptensor.storage.bundled import open_bundled
from preptensor.storage.folder import Finished
from preptensor.storage.paths import PathLike


def open_parser(path: PathLike | None) -> Finished:
    return open_bundled(__name__, "parser") if path is None else Finished(path, "parser")
