"""Paths on any file system that fsspec knows."""

import os
import re
from collections.abc import Iterable
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from preptensor.errors import PreptensorError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
_ROOTED = ("file", "hdfs", "dbfs", "memory")  # the others start with a bucket or a host


def locate(path: PathLike) -> tuple[Any, str]:
    """The file system that holds `path`, and the path within it."""
    location = os.fspath(path)
    if not location:
        raise PreptensorError("a path is empty")
    location = _with_two_slashes(location)
    if "://" not in location:
        # fsspec and we join names with "/", which Windows takes too.
        return LocalFileSystem(), os.path.abspath(os.path.expanduser(location)).replace(os.sep, "/")
    try:
        return fsspec.url_to_fs(location, use_listings_cache=False)
    except ImportError as error:
        raise PreptensorError(
            f"cannot reach {location}: {error}; the extras [s3] and [gcs] bring the drivers"
        ) from None
    except (ValueError, TypeError) as error:
        raise PreptensorError(f"cannot reach {location}: {error}") from None


def _with_two_slashes(location: str) -> str:
    """Hadoop and Databricks write hdfs:/x, file:/x and dbfs:/x, which are not local folders of those names."""
    match = re.match(r"([a-z][a-z0-9]+):/(?!/)", location)
    if not (match and match[1] in fsspec.available_protocols()):
        return location
    return f"{match[1]}://{'/' * (match[1] in _ROOTED)}{location[match.end() :]}"


def absolute(path: PathLike) -> str:
    """A spelling of `path` that means the same in every process."""
    return spell(*locate(path))


def is_local(path: PathLike) -> bool:
    return isinstance(locate(path)[0], LocalFileSystem)


def spell(system: Any, inner: str) -> str:
    if isinstance(system, LocalFileSystem):
        return inner
    if account := system.storage_options.get("account_name"):  # Azure's, which it takes from the address
        container, _, rest = inner.partition("/")
        return f"abfs://{container}@{account}.dfs.core.windows.net/{rest}".rstrip("/")
    host, port = (system.storage_options.get(name) for name in ("host", "port"))  # an HDFS name node
    return system.unstrip_protocol(f"{host or ''}{f':{port}' if port else ''}{inner.rstrip('/')}")


def as_paths(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def located_name(name: str) -> str:
    """A local folder by its whole path, so that it is found from anywhere. Any other name stays."""
    return os.path.abspath(name) if os.path.isdir(name) and name != "none" else name
