"""The files that a user's paths stand for, and noticing that one has changed."""

import glob
import os
import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from preptensor.errors import PreptensorError
from preptensor.storage.paths import PathLike, Paths, absolute, as_paths, is_local, locate, spell


class InputFile(NamedTuple):
    path: str
    size: int
    version: str  # changes when the file does


def list_inputs(paths: Paths, leave_out: PathLike | None = None) -> list[InputFile]:
    """The files that some files, folders and globs stand for, in order, and each once however it is named.

    As in Hadoop, a name that starts with "." or "_" is left out unless it is given in full.
    """
    excluded = f"{_resolved(absolute(leave_out))}/" if leave_out else None
    found: list[InputFile] = []
    for path in as_paths(paths):
        system, inner = locate(path)
        files = [file for root in _matches(system, inner) for file in _walk(system, root, set())]
        if not files and not system.exists(inner):
            raise PreptensorError(f"{path} does not exist")
        files = [file for file in files if not (excluded and _resolved(file.path).startswith(excluded))]
        if not files:
            raise PreptensorError(f"{path} holds no files")
        found += files
    distinct: dict[Hashable, InputFile] = {}
    for file in sorted(found, key=lambda file: (os.path.islink(file.path), file)):  # a file's own name wins
        distinct.setdefault(_identity(file.path), file)
    return sorted(distinct.values())


def described(inputs: list[InputFile]) -> list[dict[str, Any]]:
    """How an output records these files as its input."""
    return [file._asdict() for file in inputs]


def check_unchanged(inputs: Iterable[InputFile]) -> None:
    for file in inputs:
        system, inner = locate(file.path)
        try:
            is_same = _describe(system, inner, system.info(inner)) == file
        except FileNotFoundError:
            is_same = False
        if not is_same:
            raise PreptensorError(f"{file.path} changed while it was being read; run the command again")


def _resolved(path: str) -> str:
    return os.path.realpath(path) if is_local(path) else path


def _identity(path: str) -> Hashable:
    """The same for all of a file's names: links, hard links, and other case where the disk ignores it."""
    if not is_local(path):
        return path
    status = os.stat(path)
    return (status.st_dev, status.st_ino) if status.st_ino else _resolved(path)


def _matches(system: Any, inner: str) -> list[str]:
    if system.exists(inner):
        return [inner]
    matches = system.glob(inner) if glob.has_magic(inner) else []
    fixed = re.split(r"[*?[]", inner)[0].rfind("/") + 1
    return [match for match in matches if not any(map(_is_hidden, match[fixed:].split("/")))]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_")) or name in ("Thumbs.db", "desktop.ini")


def _walk(system: Any, inner: str, visited: set[Hashable], info: dict[str, Any] | None = None) -> Iterator[InputFile]:
    if info is None or info.get("islink"):
        try:
            info = system.info(inner)
        except FileNotFoundError:
            raise PreptensorError(f"{inner} is a link to nothing") from None
    if info["type"] == "file":
        yield _describe(system, inner, info)
    elif info["type"] != "directory":
        raise PreptensorError(f"{inner} is not a regular file")
    elif (folder := _identity(spell(system, inner))) not in visited:  # a link may lead back up
        visited.add(folder)
        for child in sorted(system.ls(inner, detail=True), key=lambda child: child["name"]):
            name = child["name"].rstrip("/")
            if name != inner.rstrip("/") and not _is_hidden(posixpath.basename(name)):
                yield from _walk(system, name, visited, child)


def _describe(system: Any, inner: str, info: dict[str, Any]) -> InputFile:
    if re.search("[\ud800-\udfff]", inner):
        raise PreptensorError(f"the name {inner!a} is not UTF-8; rename the file")
    version = info.get("ETag") or info.get("etag") or info.get("mtime")
    return InputFile(spell(system, inner), info["size"], str(version))
