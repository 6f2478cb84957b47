import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from preptensor import PreptensorError, download

DIGEST = hashlib.sha256(b"data").hexdigest()


@pytest.fixture
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "plain").write_bytes(b"data")
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        archive.writestr("inner/file", b"data")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_files_are_fetched_once_and_never_replaced(site, tmp_path):
    sources = {
        "a/one": {"url": f"{site}/plain", "sha256": DIGEST},
        "two": {"url": f"{site}/all.zip", "member": "inner/file", "sha256": DIGEST},
    }
    download(tmp_path, sources)
    assert (tmp_path / "a/one").read_bytes() == (tmp_path / "two").read_bytes() == b"data"
    download(tmp_path, {"two": {"url": f"{site}/gone", "sha256": DIGEST}})
    (tmp_path / "two").write_bytes(b"mine")
    with pytest.raises(PreptensorError, match="two differs"):
        download(tmp_path, sources)
    assert (tmp_path / "two").read_bytes() == b"mine"


@pytest.mark.parametrize(("name", "cause"), [("all.zip", "differs from the copy"), ("gone", "cannot fetch .* 404")])
def test_a_wrong_or_missing_file_is_not_kept(site, tmp_path, name, cause):
    with pytest.raises(PreptensorError, match=cause):
        download(tmp_path, {"one": {"url": f"{site}/{name}", "sha256": DIGEST}})
    assert not list(tmp_path.iterdir())
