"""A folder of stored files, and opening one that is finished."""

import json
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.storage import files

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
UNFINISHED = "_unfinished.json"


class Folder:
    def __init__(self, path: files.PathLike) -> None:
        self.path = files.absolute(path)

    def __fspath__(self) -> str:
        return self.path

    def __truediv__(self, name: str) -> str:
        return posixpath.join(self.path, name)

    def has(self, name: str) -> bool:
        system, inner = files.locate(self / name)
        return system.exists(inner)

    def sizes(self) -> dict[str, int]:
        """The size of every file below the folder, by its relative name."""
        system, root = files.locate(self.path)
        found = system.find(root, detail=True) if system.isdir(root) else {}
        return {
            posixpath.relpath(name, root): (system.info(name) if info.get("islink") else info)["size"]
            for name, info in sorted(found.items())
            if not name.endswith("/") and name != root  # a web console makes such objects to stand for folders
        }

    def remove(self, name: str) -> None:
        system, inner = files.locate(self / name)
        if not system.isdir(inner):
            system.rm_file(inner)
        elif files.is_local(self.path):
            shutil.rmtree(inner)
        else:  # `rm` would read the folder's name as a glob
            for file in system.find(inner):
                system.rm_file(file)

    def read_json(self, name: str) -> Any:
        try:
            return json.loads(files.read_text(self / name))
        except json.JSONDecodeError as error:
            raise PreptensorError(f"{self / name} is damaged: {error}") from None

    def write_json(self, name: str, value: Any) -> None:
        self.write_text(name, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")

    def write_text(self, name: str, text: str) -> None:
        with files.writing(self / name) as stream:
            stream.write(text.encode())

    def write_array(self, name: str, array: np.ndarray) -> None:
        with files.writing(self / name) as stream:
            np.save(stream, array, allow_pickle=False)

    def write_table(self, name: str, table: Any, **options: Any) -> None:
        import pyarrow.parquet as pq

        with files.writing(self / name) as stream:
            pq.write_table(table, stream, write_page_checksum=True, **options)


class Finished(Folder):
    """A folder with a manifest. Its files are checked against the manifest as they are read."""

    def __init__(self, path: files.PathLike, kind: str | None = None) -> None:
        super().__init__(path)
        if not self.has(MANIFEST):
            if self.has(UNFINISHED):
                raise PreptensorError(f"{path} is unfinished; run the command that makes it again")
            if not self.has(""):
                raise PreptensorError(f"{path} does not exist")
            raise PreptensorError(f"{path} has no {MANIFEST}: it is unfinished, or not made by preptensor")
        self.manifest = self.read_json(MANIFEST)
        if not isinstance(self.manifest, dict) or self.manifest.get("producer") != "preptensor":
            raise PreptensorError(f"{path} was not made by preptensor")
        if self.manifest["format_version"] > FORMAT_VERSION:
            raise PreptensorError(f"{path} was made by a newer preptensor; upgrade to read it")
        if kind and self.manifest["kind"] != kind:
            raise PreptensorError(f"{path} is a {self.manifest['kind']} folder, not a {kind} folder")

    def identity(self) -> dict[str, Any]:
        """How a later output records this folder as its input."""
        return {"path": self.path, "fingerprint": self.manifest["fingerprint"]}

    def damaged_files(self) -> list[str]:
        sizes = self.sizes()
        return [name for name, size in self.manifest["files"].items() if sizes.get(name) != size]

    def check_whole(self) -> None:
        for name in self.damaged_files():
            raise self._damage(name)

    def _damage(self, name: str) -> PreptensorError:
        return PreptensorError(f"{self / name} is missing, cut short or changed; run the command that made it again")

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        system, inner = files.locate(self / name)
        if not system.exists(inner) or system.size(inner) != self.manifest["files"][name]:
            raise self._damage(name)
        with files.reading(self / name) as stream:
            try:
                yield stream
            except ValueError as error:
                raise PreptensorError(f"{self / name} is damaged: {error}") from None

    def read_array(self, name: str) -> np.ndarray:
        with self.open(name) as stream:
            if files.is_local(self.path):
                return np.asarray(np.load(self / name, mmap_mode="r"))
            return np.load(stream)

    def read_columns(self, name: str) -> list[np.ndarray]:
        """A table of numbers. DLPack hands the buffers over without importing pandas, as to_numpy would."""
        return [np.from_dlpack(column.combine_chunks()) for column in self.read_table(name).columns]

    def read_table(self, name: str, columns: list[str] | None = None) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with self.open(name) as stream:
            stored = pq.ParquetFile(pa.py_buffer(stream.read()), page_checksum_verification=True)
            return stored.read(columns, use_threads=False)
