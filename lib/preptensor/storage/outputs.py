"""The life of an output folder: claimed, filled, and finished by its manifest."""

import hashlib
import json
import posixpath
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import msgspec

from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.storage import files
from preptensor.storage.folder import FORMAT_VERSION, MANIFEST, UNFINISHED, Finished, Folder
from preptensor.storage.locks import LOCK, locked

CHECKPOINT = "_checkpoint.npz"
_IGNORED = (LOCK, ".DS_Store")


@dataclass(frozen=True)
class Recipe:
    """All that decides an output. Equal recipes give equal outputs."""

    kind: str
    names: tuple[str, ...]  # patterns of the files that this kind writes; nothing else is ever deleted
    settings: Any
    inputs: Any

    def stored(self) -> dict[str, Any]:
        recipe = {"kind": self.kind, "settings": self.settings, "inputs": self.inputs}
        plain = json.loads(msgspec.json.encode(recipe))
        return plain | {"fingerprint": hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]}


class Claim(Folder):
    """An unfinished folder that one run is filling. It can be sent to Spark tasks."""

    def __init__(self, path: files.PathLike) -> None:
        super().__init__(path)
        self.run = uuid.uuid4().hex

    def check(self) -> None:
        """Fail unless this machine sees the folder as the run that claimed it left it."""
        if not self.has(UNFINISHED):
            raise PreptensorError(
                f"{self.path} is not the same folder on every machine, or was changed during the run; "
                "on a cluster, write to shared storage such as s3://, gs:// or hdfs://"
            )
        if self.read_json(UNFINISHED)["run"] != self.run:
            raise PreptensorError(f"another run has taken over {self.path}")

    def check_written(self, names: Iterable[str]) -> None:
        """Fail unless this machine sees the files that tasks say they wrote."""
        for name in sorted(set(names) - set(self.sizes())):
            raise PreptensorError(f"{self / name} went missing; run the command again")


def produce(path: files.PathLike, recipe: Recipe, fill: Callable[[Claim], dict[str, Any]]) -> Finished:
    """Have `fill` write the folder, unless it is up to date. What `fill` returns joins the manifest."""
    claim = Claim(path)
    if _is_up_to_date(claim, recipe):
        return Finished(path)
    _leftovers(claim, recipe)  # refuse a stranger's folder before the lock file touches it
    with locked(claim):
        if not _is_up_to_date(claim, recipe):
            _start(claim, recipe)
            try:
                _finish(claim, recipe, fill(claim))
            except PreptensorError:
                if set(claim.sizes()) <= {UNFINISHED, LOCK}:
                    with suppress(OSError):
                        claim.remove(UNFINISHED)
                raise
    return Finished(path)


def _is_up_to_date(folder: Folder, recipe: Recipe) -> bool:
    if not folder.has(MANIFEST):
        return False
    finished, wanted = Finished(folder.path, recipe.kind), recipe.stored()
    if finished.manifest["fingerprint"] != wanted["fingerprint"]:
        before = finished.manifest["settings"]
        changed = [key for key, value in wanted["settings"].items() if before.get(key) != value]
        cause = f"other settings ({', '.join(changed)})" if changed else "other or since changed input"
        raise PreptensorError(
            f"{folder.path} already holds a finished result from {cause}; choose another output or delete it"
        )
    if finished.damaged_files():
        return False
    say(f"{folder.path} is up to date.")
    return True


def _leftovers(folder: Folder, recipe: Recipe) -> list[str]:
    """Files from an earlier attempt at this kind of output. Any other file is a reason to stop."""
    system, inner = files.locate(folder.path)
    if system.isfile(inner):
        raise PreptensorError(f"{folder.path} is a file; the output must be a folder")
    names = [name for name in folder.sizes() if posixpath.basename(name) not in _IGNORED]
    patterns = [f"{files.PARTIAL_PREFIX}*", f"*/{files.PARTIAL_PREFIX}*"]
    record = next((name for name in (MANIFEST, UNFINISHED) if name in names), None)
    if record and folder.read_json(record).get("kind") == recipe.kind:
        patterns += [*recipe.names, MANIFEST, UNFINISHED, CHECKPOINT]
    for name in names:
        if not any(fnmatchcase(name, pattern) for pattern in patterns):
            raise PreptensorError(f"{folder.path} holds other files, such as {name}; choose an empty folder")
    return names


def _start(claim: Claim, recipe: Recipe) -> None:
    leftovers, wanted = _leftovers(claim, recipe), recipe.stored()
    keep = {UNFINISHED}
    if UNFINISHED in leftovers and claim.read_json(UNFINISHED)["fingerprint"] == wanted["fingerprint"]:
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


def _finish(claim: Claim, recipe: Recipe, results: dict[str, Any]) -> None:
    claim.check()
    sizes = claim.sizes()
    written = {
        name: size for name, size in sizes.items() if any(fnmatchcase(name, pattern) for pattern in recipe.names)
    }
    header = {"producer": "preptensor", "format_version": FORMAT_VERSION}
    claim.write_json(MANIFEST, header | recipe.stored() | results | {"files": written})
    for name in sizes:
        if name in (UNFINISHED, CHECKPOINT) or posixpath.basename(name).startswith(files.PARTIAL_PREFIX):
            with suppress(FileNotFoundError):
                claim.remove(name)
