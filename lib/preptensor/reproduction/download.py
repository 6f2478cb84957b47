"""Fetching the public data whose terms allow it."""

import hashlib
import io
import tomllib
import zipfile
from http.client import HTTPException
from importlib.resources import files as package_files
from urllib.request import urlopen

from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.storage import files
from preptensor.storage.folder import Folder
from preptensor.storage.paths import PathLike


def download(output: PathLike, sources: dict[str, dict[str, str]] | None = None) -> None:
    """Fetch what `output` lacks, and check every file against its SHA-256. No file is ever replaced."""
    folder = Folder(output)
    sources = sources or tomllib.loads(package_files(__package__).joinpath("sources.toml").read_text())
    for name, source in sources.items():
        if is_there := folder.has(name):
            with files.reading(folder / name) as stream:
                data = stream.read()
        else:
            data = _fetch(source)
        if hashlib.sha256(data).hexdigest() != source["sha256"]:
            where = folder / name if is_there else source["url"]
            raise PreptensorError(f"{where} differs from the copy that the published results were measured on")
        if not is_there:
            with files.writing(folder / name) as stream:
                stream.write(data)
        say(f"{'checked' if is_there else 'fetched'} {name}")


def _fetch(source: dict[str, str]) -> bytes:
    try:
        with urlopen(source["url"], timeout=60) as response:
            data = response.read()
        return zipfile.ZipFile(io.BytesIO(data)).read(source["member"]) if "member" in source else data
    except (OSError, HTTPException, zipfile.BadZipFile, KeyError) as error:
        raise PreptensorError(f"cannot fetch {source['url']}: {error}") from None
