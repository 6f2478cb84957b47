"""Finished folders that come with the package. To bundle one: python -m preptensor.storage.bundled FOLDER TARGET"""

import posixpath
import shutil
import sys
import tempfile
from functools import cache
from importlib import resources
from pathlib import Path

import xxhash

from preptensor.storage.folder import Finished, Folder
from preptensor.storage.manifest import MANIFEST, sealed


def open_bundled(package: str, kind: str) -> Finished:
    """The folder in `package` that is named after its kind."""
    own = resources.files(package) / kind
    return Finished(own if isinstance(own, Path) else _unpacked(package, kind).name, kind)


@cache
def _unpacked(package: str, kind: str) -> tempfile.TemporaryDirectory:
    """On a cluster the package may be a zip."""
    folder = tempfile.TemporaryDirectory()
    for file in (resources.files(package) / kind).iterdir():
        Path(folder.name, file.name).write_bytes(file.read_bytes())
    return folder


def bundle(trained: Finished, target: Path) -> None:
    trained.check_whole()
    if target.exists():
        Finished(target, trained.manifest["kind"])  # nothing else is ever deleted
        shutil.rmtree(target)
    shutil.copytree(trained.path, target)
    # The inputs' paths and dates mean nothing elsewhere, so the weights themselves identify the folder.
    inputs = trained.manifest["inputs"]
    names = {kind: [posixpath.basename(file["path"]) for file in files] for kind, files in inputs.items()}
    fingerprint = xxhash.xxh3_64_hexdigest("".join(trained.manifest["checksums"].values()).encode())
    manifest = {key: value for key, value in trained.manifest.items() if key != "checksum"}
    Folder(target).write_json(MANIFEST, sealed(manifest | {"inputs": names, "fingerprint": fingerprint}))


if __name__ == "__main__":
    bundle(Finished(sys.argv[1]), Path(sys.argv[2]))
