"""Reading a file, and writing one so that it appears whole or not at all."""

import hashlib
import io
import os
import posixpath
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from preptensor.errors import PreptensorError
from preptensor.storage.compression import CODECS, Decompressed, codec_of
from preptensor.storage.filetypes import decode
from preptensor.storage.paths import PathLike, is_local, locate

PARTIAL_PREFIX = ".partial-"
_READ_AHEAD = 4 << 20
_NOT_WRITTEN = (".zip", ".7z", ".rar", ".tar", ".tgz", ".lz4", ".lzma", ".br", ".snappy", ".sz")


def is_compressed(path: PathLike) -> bool:
    return codec_of(os.fspath(path)) is not None


@contextmanager
def reading(path: PathLike, unpack: bool = True) -> Iterator[IO[bytes]]:
    """Open a file, decompressing by its extension. Any failure to read it is reported with its name."""
    system, inner = locate(path)
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(system.open(inner, "rb", block_size=_READ_AHEAD))
            if unpack and (codec := codec_of(inner)):
                stream = stack.enter_context(io.BufferedReader(Decompressed(codec, stream), 1 << 16))
            yield stream
    except FileNotFoundError:
        raise PreptensorError(f"{path} does not exist") from None
    except EOFError:
        raise PreptensorError(f"{path} is cut off before its end") from None
    except OSError as error:
        raise PreptensorError(f"cannot read {path}: {error.strerror or error}") from None


def read_text(path: PathLike) -> str:
    with reading(path) as stream:
        return decode(stream.read(), path)


def read_lines(path: PathLike) -> list[str]:
    """A file's lines, whichever system's line ends it has."""
    return read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file of our own, in place of any that is there."""
    system, inner = locate(path)
    with (
        _naming_errors(path),
        _uploading(system, inner, "wb") if system.async_impl else _renaming(system, inner, uuid.uuid4().hex) as stream,
    ):
        yield stream


@contextmanager
def writing_new(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file for the user, compressed if its extension says so. Nothing is ever overwritten."""
    system, inner = locate(path)
    if inner.lower().endswith(_NOT_WRITTEN):
        raise PreptensorError(f"cannot write {path}: the kinds of compression are {', '.join(CODECS)}")

    def check_absent() -> None:
        if system.lexists(inner):
            raise FileExistsError

    with _naming_errors(path), ExitStack() as stack:
        check_absent()
        if system.async_impl:
            stream = stack.enter_context(_uploading(system, inner, "xb"))
        else:
            name = stack.enter_context(_reserving(inner)) if is_local(path) else uuid.uuid4().hex
            stream = stack.enter_context(_renaming(system, inner, name))
        codec = codec_of(inner)
        with codec.writer(stream) if codec else nullcontext(stream) as target:
            yield target
        check_absent()


@contextmanager
def _naming_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise PreptensorError(f"{error.filename or path} already exists; delete it or choose another name") from None
    except OSError as error:
        raise PreptensorError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _reserving(target: str) -> Iterator[str]:
    """Hold a local file's name against other writers, and clear away what killed ones left beside it."""
    import filelock

    @contextmanager
    def holding(lock: Path) -> Iterator[None]:
        with filelock.FileLock(lock, blocking=False):
            try:
                yield
            finally:
                lock.with_suffix("").unlink(missing_ok=True)
                lock.unlink(missing_ok=True)

    folder, name = Path(target).parent, hashlib.sha256(os.fsencode(Path(target).name)).hexdigest()[:32]
    folder.mkdir(parents=True, exist_ok=True)
    for other in folder.glob(f"{PARTIAL_PREFIX}*.lock"):
        with suppress(OSError), holding(other):  # a live writer still has its lock
            pass
    try:
        with holding(folder / f"{PARTIAL_PREFIX}{name}.lock"):
            yield name
    except filelock.Timeout:
        raise PreptensorError(f"another run is writing {target}") from None


@contextmanager
def _uploading(system: Any, inner: str, mode: str) -> Iterator[IO[bytes]]:
    """An object store shows an upload only once it is closed."""
    stream = system.open(inner, mode)
    try:
        yield stream
        stream.close()
    except BaseException:
        with suppress(OSError):
            stream.discard()
        stream.closed = True  # or it would try to finish the upload when it is collected
        raise


@contextmanager
def _renaming(system: Any, inner: str, name: str) -> Iterator[IO[bytes]]:
    partial = posixpath.join(posixpath.dirname(inner), PARTIAL_PREFIX + name)
    system.makedirs(posixpath.dirname(inner), exist_ok=True)
    try:
        with system.open(partial, "wb") as stream:
            yield stream
        if "local" not in system.protocol and system.exists(inner):
            system.rm_file(inner)  # HDFS does not rename over a file
        system.mv(partial, inner)
    except BaseException:
        with suppress(OSError):
            system.rm_file(partial)
        raise
