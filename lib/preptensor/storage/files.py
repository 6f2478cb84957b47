"""Finding, reading and writing files on any file system that fsspec knows."""

import glob
import lzma
import os
import posixpath
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, Any, NamedTuple

import fsspec
from fsspec.compression import compr
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression

from preptensor.errors import PreptensorError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
PARTIAL_PREFIX = ".partial-"
_READ_AHEAD = 4 << 20


class InputFile(NamedTuple):
    path: str
    size: int
    version: str  # changes when the file does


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
    return _spell(*locate(path))


def is_local(path: PathLike) -> bool:
    return isinstance(locate(path)[0], LocalFileSystem)


def _spell(system: Any, inner: str) -> str:
    if isinstance(system, LocalFileSystem):
        return inner
    host, port = (system.storage_options.get(name) for name in ("host", "port"))  # an HDFS name node
    return system.unstrip_protocol(f"{host or ''}{f':{port}' if port else ''}{inner.rstrip('/')}")


def as_paths(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def list_inputs(paths: Paths, leave_out: PathLike | None = None) -> list[InputFile]:
    """The files that some files, folders and globs stand for, each once and in order.

    As in Hadoop, a name that starts with "." or "_" is left out unless it is given in full.
    """
    excluded = f"{absolute(leave_out)}/" if leave_out else None
    found: dict[str, InputFile] = {}
    for path in as_paths(paths):
        system, inner = locate(path)
        if system.exists(inner):
            roots = [inner]
        else:
            matches = system.glob(inner) if glob.has_magic(inner) else []
            fixed = re.split(r"[*?[]", inner)[0].rfind("/") + 1
            roots = [match for match in matches if not any(map(_is_hidden, match[fixed:].split("/")))]
        if not roots:
            raise PreptensorError(f"{path} does not exist")
        files = [file for root in roots for file in _walk(system, root)]
        files = [file for file in files if not (excluded and file.path.startswith(excluded))]
        if not files:
            raise PreptensorError(f"{path} holds no files")
        found |= {file.path: file for file in files}
    return sorted(found.values())


def described(inputs: list[InputFile]) -> list[dict[str, Any]]:
    """How an output records these files as its input."""
    return [file._asdict() for file in inputs]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_")) or name in ("Thumbs.db", "desktop.ini")


def _walk(system: Any, inner: str, info: dict[str, Any] | None = None) -> Iterator[InputFile]:
    if info is None or info.get("islink"):
        info = system.info(inner)
    if info["type"] == "directory":
        for child in system.ls(inner, detail=True):
            name = child["name"].rstrip("/")
            if name != inner.rstrip("/") and not _is_hidden(posixpath.basename(name)):
                yield from _walk(system, name, child)
    elif info["type"] == "file":
        if re.search("[\ud800-\udfff]", inner):
            raise PreptensorError(f"the name {inner!a} is not UTF-8; rename the file")
        version = info.get("ETag") or info.get("etag") or info.get("mtime")
        yield InputFile(_spell(system, inner), info["size"], str(version))
    else:
        raise PreptensorError(f"{inner} is not a regular file")


def is_compressed(path: PathLike) -> bool:
    return infer_compression(os.fspath(path)) is not None


@contextmanager
def reading(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file, decompressing by its extension. Any failure to read it is reported with its name."""
    system, inner = locate(path)
    if inner.lower().endswith((".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2")):
        raise PreptensorError(f"{path} is an archive of files; unpack it first")
    try:
        with system.open(inner, "rb", block_size=_READ_AHEAD, compression=infer_compression(inner)) as stream:
            yield stream
    except FileNotFoundError:
        raise PreptensorError(f"{path} does not exist") from None
    except EOFError:
        raise PreptensorError(f"{path} is cut off before its end") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise PreptensorError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def decode(data: bytes, path: PathLike, encoding: str = "utf-8-sig") -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        near = data[max(0, error.start - 20) : error.end + 10]
        raise PreptensorError(f"{path} is not UTF-8 text (near {near!r}); save it as UTF-8") from None
    if "\0" in text:
        raise PreptensorError(f"{path} is not UTF-8 text: it holds NUL bytes, as binary and UTF-16 files do")
    return text


def read_text(path: PathLike) -> str:
    with reading(path) as stream:
        return decode(stream.read(), path)


def read_lines(path: PathLike) -> list[str]:
    """A file's lines, whichever system's line ends it has."""
    return read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all."""
    system, inner = locate(path)
    try:
        with (_uploading if system.async_impl else _renaming)(system, inner) as stream:
            yield stream
    except OSError as error:
        raise PreptensorError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _uploading(system: Any, inner: str) -> Iterator[IO[bytes]]:
    """An object store shows an upload only once it is committed."""
    stream = system.open(inner, "wb", autocommit=False)
    try:
        yield stream
        stream.close()
        stream.commit()
    except BaseException:
        with suppress(OSError):
            stream.discard()
        stream.closed = True  # or it would try to finish the upload when it is collected
        raise


@contextmanager
def _renaming(system: Any, inner: str) -> Iterator[IO[bytes]]:
    partial = posixpath.join(posixpath.dirname(inner), PARTIAL_PREFIX + uuid.uuid4().hex)
    system.makedirs(posixpath.dirname(inner), exist_ok=True)
    try:
        with system.open(partial, "wb") as stream:
            yield stream
        if not isinstance(system, LocalFileSystem) and system.exists(inner):
            system.rm_file(inner)  # HDFS does not rename over a file
        system.mv(partial, inner)
    except BaseException:
        with suppress(OSError):
            system.rm_file(partial)
        raise


@contextmanager
def writing_new(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file for the user, compressed if its extension says so. Nothing is ever overwritten."""
    system, inner = locate(path)
    if system.exists(inner):
        raise PreptensorError(f"{path} already exists; delete it or choose another name")
    compression = infer_compression(inner)
    with (
        writing(path) as stream,
        compr[compression](stream, mode="wb") if compression else nullcontext(stream) as target,
    ):
        yield target
