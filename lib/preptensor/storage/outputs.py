"""The life of an output folder: claimed, filled, and finished by its manifest."""

import hashlib
import json
import os
import posixpath
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import msgspec

from preptensor.errors import PreptensorError
from preptensor.machine import in_threads
from preptensor.progress import say
from preptensor.storage.files import PARTIAL_PREFIX
from preptensor.storage.folder import UNFINISHED, Finished, Folder
from preptensor.storage.inputs import InputFile, check_unchanged
from preptensor.storage.locks import LOCK, locked
from preptensor.storage.manifest import MANIFEST, DamagedManifest, current_revision, revision_note, sealed
from preptensor.storage.paths import PathLike, is_local, locate

CHECKPOINT = "_checkpoint.npz"
_RECIPE = "_recipe.json"  # tells whose folder it is even if the manifest is lost
_IGNORED = (LOCK, ".DS_Store")


@dataclass(frozen=True)
class Recipe:
    """All that decides an output, with the revision of its method. Equal recipes give equal outputs."""

    kind: str
    names: tuple[str, ...]  # patterns of the files that this kind writes; nothing else is ever deleted
    settings: Any
    inputs: Any
    read_in_part: tuple[str, ...] = ()  # patterns of Parquet files, whose footers get their own checksums

    def stored(self) -> dict[str, Any]:
        plain = json.loads(msgspec.json.encode({"kind": self.kind, "settings": self.settings, "inputs": self.inputs}))
        plain["revision"] = current_revision(self.kind, plain["settings"])
        return plain | {"fingerprint": hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]}

    def writes(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.names)


class Claim(Folder):
    """An unfinished folder that one run is filling. It can be sent to Spark tasks."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self.run = uuid.uuid4().hex

    def check(self) -> None:
        """Fail unless this machine sees the folder as the run that claimed it left it."""
        if not self.has(UNFINISHED):
            raise PreptensorError(
                f"{self.path} is not the same folder on every machine, or was changed during the run; "
                "on a cluster, write to shared storage such as s3://, gs:// or hdfs://"
            )
        if _record(self, UNFINISHED).get("run") != self.run:
            raise PreptensorError(f"another run has taken over {self.path}")

    def check_written(self, names: Iterable[str]) -> None:
        """Fail unless this machine sees the files that tasks say they wrote."""
        for name in sorted(set(names) - set(self.sizes())):
            raise PreptensorError(f"{self / name} went missing; run the command again")

    def write_table(self, name: str, table: Any, **options: Any) -> None:
        super().write_table(name, table, **options)
        if not (self.has(UNFINISHED) or self.has(MANIFEST)):  # this task outlived a run that failed and cleared up
            self.remove(name)
            self.check()


def produce(path: PathLike, recipe: Recipe, fill: Callable[[Claim], dict[str, Any]]) -> Finished:
    """Have `fill` write the folder, unless it is up to date. What `fill` returns joins the manifest."""
    claim = Claim(path)
    if _is_up_to_date(claim, recipe):
        return Finished(path)
    _leftovers(claim, recipe)  # refuse a stranger's folder before the lock file touches it
    with locked(claim):
        if not _is_up_to_date(claim, recipe):
            try:
                _start(claim, recipe)
                _finish(claim, recipe, fill(claim))
            except BaseException as error:
                with suppress(OSError, PreptensorError):
                    _clear_up(claim, recipe)
                if isinstance(error, PreptensorError):
                    check_unchanged(_input_files(recipe.inputs))  # it would be the true cause
                raise
    return Finished(path)


def _record(folder: Folder, name: str) -> dict[str, Any]:
    """What can still be read of a manifest or of the mark of an unfinished run."""
    with suppress(ValueError, FileNotFoundError):
        if isinstance(record := json.loads(folder.read_bytes(name)), dict):
            return record
    return {}


def _is_up_to_date(folder: Folder, recipe: Recipe) -> bool:
    """Fails if the folder holds another result, since that is never overwritten."""
    if not folder.has(MANIFEST):
        return False
    wanted = recipe.stored()

    def refusal(cause: str) -> PreptensorError:
        return PreptensorError(
            f"{folder.path} already holds a finished result {cause}; choose another output or delete it"
        )

    try:
        finished = Finished(folder.path, recipe.kind)
    except DamagedManifest:
        stored = _record(folder, _RECIPE) or _record(folder, MANIFEST)
        is_same = stored.get("fingerprint") == wanted["fingerprint"] or all(
            stored.get(key) == wanted[key] for key in ("settings", "inputs", "revision")
        )
        if stored and not is_same:
            raise refusal("whose manifest is damaged, from another command") from None
        return False
    if note := revision_note(finished.manifest):
        raise refusal(note)
    if finished.manifest["fingerprint"] != wanted["fingerprint"]:
        before = finished.manifest["settings"]
        changed = [key for key, value in wanted["settings"].items() if before.get(key) != value]
        raise refusal(f"from other settings ({', '.join(changed)})" if changed else "from other or since changed input")
    if finished.damaged_files():
        return False
    say(f"{folder.path} is up to date.")
    return True


def _is_partial(name: str) -> bool:
    return posixpath.basename(name).startswith(PARTIAL_PREFIX)


def _leftovers(folder: Folder, recipe: Recipe) -> list[str]:
    """Files from an earlier attempt at this kind of output. Any other file is a reason to stop."""
    system, inner = locate(folder.path)
    if system.isfile(inner):
        raise PreptensorError(f"{folder.path} is a file; the output must be a folder")
    names = [name for name in folder.sizes() if posixpath.basename(name) not in _IGNORED]
    record = next((name for name in (MANIFEST, UNFINISHED) if name in names), None)
    kind = record and _record(folder, record).get("kind")
    if record and not kind and (record == UNFINISHED or any(map(recipe.writes, names))):
        kind = recipe.kind  # the record is damaged, so the files' names have to tell
    for name in names:
        is_ours = kind == recipe.kind and (recipe.writes(name) or name in (MANIFEST, UNFINISHED, CHECKPOINT, _RECIPE))
        if not (is_ours or _is_partial(name)):
            raise PreptensorError(f"{folder.path} holds other files, such as {name}; choose an empty folder")
    return names


def _start(claim: Claim, recipe: Recipe) -> None:
    leftovers, wanted = _leftovers(claim, recipe), recipe.stored()
    keep = {UNFINISHED}
    if UNFINISHED in leftovers and _record(claim, UNFINISHED).get("fingerprint") == wanted["fingerprint"]:
        keep.add(CHECKPOINT)
    elif CHECKPOINT in leftovers:
        # It must go before the new mark is written, or a crash would leave it under the wrong recipe.
        claim.remove(CHECKPOINT)
        leftovers.remove(CHECKPOINT)
    if MANIFEST in leftovers:
        say(f"{claim.path} has missing or damaged files; making it again.")
    claim.write_json(UNFINISHED, {"kind": recipe.kind, "fingerprint": wanted["fingerprint"], "run": claim.run})
    for name in sorted(set(leftovers) - keep, key=lambda name: name != MANIFEST):
        claim.remove(name)


def _input_files(inputs: Any) -> Iterator[InputFile]:
    """The files that a recipe's inputs describe, however deep."""
    if isinstance(inputs, dict) and set(inputs) == set(InputFile._fields):
        yield InputFile(**inputs)
    elif isinstance(inputs, dict | list):
        for value in inputs.values() if isinstance(inputs, dict) else inputs:
            yield from _input_files(value)


def _finish(claim: Claim, recipe: Recipe, results: dict[str, Any]) -> None:
    claim.check()
    check_unchanged(_input_files(recipe.inputs))
    sizes = claim.sizes()
    written = {name: size for name, size in sizes.items() if recipe.writes(name)}
    checksums = dict(zip(written, in_threads(claim.checksum, written), strict=True))
    if in_part := [name for name in written if any(fnmatchcase(name, pattern) for pattern in recipe.read_in_part)]:
        footers = in_threads(claim.footer_checksum, in_part)
        results = results | {"footer_checksums": dict(zip(in_part, footers, strict=True))}
    claim.write_json(_RECIPE, {"fingerprint": recipe.stored()["fingerprint"]})
    claim.write_json(MANIFEST, sealed(recipe.stored() | results | {"files": written, "checksums": checksums}))
    for name in sizes:
        if name in (UNFINISHED, CHECKPOINT) or _is_partial(name):
            with suppress(FileNotFoundError):
                claim.remove(name)


def _clear_up(claim: Claim, recipe: Recipe) -> None:
    """A run that stops leaves nothing, except a checkpoint to resume from."""
    claim.check()
    if claim.has(MANIFEST):
        return

    def remove_written() -> None:
        for name in claim.sizes():
            if recipe.writes(name) or _is_partial(name) or name == _RECIPE:
                claim.remove(name)

    remove_written()
    if not claim.has(CHECKPOINT):
        claim.remove(UNFINISHED)
        remove_written()  # a task may have finished a file meanwhile
    for folder, _, _ in os.walk(claim.path, topdown=False) if is_local(claim.path) else ():
        with suppress(OSError):
            if folder != claim.path:
                os.rmdir(folder)  # succeeds only if it is empty
