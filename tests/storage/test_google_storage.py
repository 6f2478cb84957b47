"""gs:// against an emulator on loopback. The command runs apart, so that its workers get the emulator's address."""

import socket

import pytest
from gcp_storage_emulator.server import create_server
from gcsfs import GCSFileSystem

from oracles import read_stored
from processes import run


@pytest.fixture
def emulator():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = create_server("127.0.0.1", port, in_memory=True, default_bucket="bucket")
    server.start()
    yield f"http://127.0.0.1:{port}"
    server.stop()


def test_counting_and_decomposing_on_google_storage(emulator, corpus, counts, tmp_path):
    system = GCSFileSystem(token="anon", endpoint_url=emulator)
    system.pipe("bucket/my text/a.txt", corpus.read_bytes())
    for command in (
        ["count", "--tokenized", "--input", "gs://bucket/my text", "--output", "gs://bucket/counts"],
        ["decompose", "--counts", "gs://bucket/counts", "--output", "gs://bucket/model", "--rank", 8],
        ["similar", "of", "--model", "gs://bucket/model"],
    ):
        done = run("preptensor", *command, STORAGE_EMULATOR_HOST=emulator)
        assert done.returncode == 0, done.stdout
    for name in system.find("bucket/counts"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(system.cat_file(name))
    assert read_stored(tmp_path / "bucket/counts") == read_stored(counts.path)
