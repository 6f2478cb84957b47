"""Paths on any file system that fsspec knows."""

import os
from collections.abc import Iterable
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from preptensor.errors import PreptensorError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def locate(path: PathLike) -> tuple[Any, str]:
    """The file system that holds `path`, and the path within it."""
    location = os.fspath(path)
    if not location:
        raise PreptensorError("a path is empty")
    if "://" not in location:
        return LocalFileSystem(), os.path.abspath(os.path.expanduser(location))
    try:
        return fsspec.url_to_fs(location, use_listings_cache=False)
    except ImportError as error:
        raise PreptensorError(
            f"cannot reach {location}: {error}; the extras [s3] and [gcs] bring the drivers"
        ) from None
    except ValueError as error:
        raise PreptensorError(f"cannot reach {location}: {error}") from None


def absolute(path: PathLike) -> str:
    """A spelling of `path` that means the same in every process."""
    return spell(*locate(path))


def is_local(path: PathLike) -> bool:
    return isinstance(locate(path)[0], LocalFileSystem)


def spell(system: Any, inner: str) -> str:
    if isinstance(system, LocalFileSystem):
        return inner
    host, port = (system.storage_options.get(name) for name in ("host", "port"))  # an HDFS name node
    return system.unstrip_protocol(f"{host or ''}{f':{port}' if port else ''}{inner.rstrip('/')}")


def as_paths(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def located_name(name: str) -> str:
    """A local folder by its whole path, so that it is found from anywhere. Any other name stays."""
    return os.path.abspath(name) if os.path.isdir(name) and name != "none" else name
