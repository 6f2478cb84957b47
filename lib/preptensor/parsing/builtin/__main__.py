"""Makes a trained parser the built-in one: python -m preptensor.parsing.builtin PARSER"""

import posixpath
import shutil
import sys
from pathlib import Path

import xxhash

from preptensor.storage.folder import Finished, Folder
from preptensor.storage.manifest import MANIFEST, sealed

trained, target = Finished(sys.argv[1], "parser"), Path(__file__).with_name("parser")
trained.check_whole()
shutil.rmtree(target, ignore_errors=True)
shutil.copytree(trained.path, target)

# The inputs' paths and dates mean nothing elsewhere, so the weights themselves identify this parser.
names = {
    kind: [posixpath.basename(file["path"]) for file in files] for kind, files in trained.manifest["inputs"].items()
}
fingerprint = xxhash.xxh3_64_hexdigest("".join(trained.manifest["checksums"].values()).encode())
manifest = {key: value for key, value in trained.manifest.items() if key != "checksum"}
Folder(target).write_json(MANIFEST, sealed(manifest | {"inputs": names, "fingerprint": fingerprint}))
