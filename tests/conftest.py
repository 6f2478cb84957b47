import logging
import os
import uuid

import fsspec
import pytest
from threadpoolctl import threadpool_limits

import planted
import preptensor
from generated import generate_sentences, write_sentences

# No test may reach beyond this machine.
os.environ |= {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "STORAGE_EMULATOR_HOST": "http://127.0.0.1:9",
    "NO_GCE_CHECK": "true",
    "GCE_METADATA_HOST": "127.0.0.1:9",
    "GCE_METADATA_IP": "127.0.0.1:9",
    "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",  # it would ask Google what kind each bucket is
    "FSSPEC_GS": '{"token": "anon"}',
    "FSSPEC_GCS": '{"token": "anon"}',
}


@pytest.fixture(scope="session")
def spark():
    from preptensor.spark.session import spark_context

    with spark_context() as context:
        yield context


@pytest.fixture(scope="session")
def sentences():
    return generate_sentences(3000, seed=0)


@pytest.fixture(scope="session")
def corpus(sentences, tmp_path_factory):
    return write_sentences(tmp_path_factory.mktemp("corpus") / "corpus.txt", sentences)


@pytest.fixture(scope="session")
def counts(spark, corpus, tmp_path_factory):
    return preptensor.count(corpus, tmp_path_factory.mktemp("counts"), tokenized=True)


@pytest.fixture(scope="session")
def ordered_counts(spark, corpus, tmp_path_factory):
    return preptensor.count(corpus, tmp_path_factory.mktemp("ordered"), tokenized=True, ordered=True)


@pytest.fixture(scope="session")
def model(counts, tmp_path_factory):
    return preptensor.decompose(counts, tmp_path_factory.mktemp("model"), rank=12, iterations=8)


@pytest.fixture(scope="session")
def demo(spark, tmp_path_factory):
    """The demo's folder: counts and a model of real text."""
    from preptensor.demo import run_demo

    folder = tmp_path_factory.mktemp("demo")
    run_demo(folder)
    return folder


@pytest.fixture(scope="session")
def language(spark, tmp_path_factory):
    """A folder with counts, a model and labelled data of the planted language."""
    folder = tmp_path_factory.mktemp("language")
    texts = {
        "corpus.txt": planted.sentences(3000, 0),
        "train.txt": planted.sentences(900, 1, error_rate=0.15),
        "test.txt": planted.sentences(200, 2, error_rate=0.15),
        "train.rrr": planted.rrr_lines(400, 3),
        "test.rrr": planted.rrr_lines(100, 4),
    }
    for name, lines in texts.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    counts = preptensor.count(folder / "corpus.txt", folder / "counts")
    preptensor.count(folder / "corpus.txt", folder / "contexts", contexts=True)
    preptensor.decompose(counts, folder / "model", rank=16)
    preptensor.decompose(counts, folder / "paper-model", config="conf/paper.toml", rank=16)
    return folder


@pytest.fixture(scope="session")
def parser(tmp_path_factory):
    """The folder of a parser for the planted language."""
    folder = tmp_path_factory.mktemp("parser")
    (folder / "train.mrg").write_text("\n".join(planted.treebank_lines(200, 0)))
    preptensor.train_parser(folder / "train.mrg", folder / "parser")
    return folder / "parser"


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames and item.path.parent.name in ("counting", "cli", "storage"):
            item.add_marker("spark")


@pytest.fixture(scope="session", autouse=True)
def s3_server():
    """Moto on loopback. It starts before Spark does, so that Spark's workers inherit its address."""
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    os.environ["AWS_ENDPOINT_URL"] = "http://{}:{}".format(*server.get_host_and_port())
    yield
    server.stop()


@pytest.fixture
def s3(monkeypatch):
    """A file system and an empty bucket."""
    monkeypatch.setattr("preptensor.storage.locks.HEARTBEAT_SECONDS", 0.4)
    system, bucket = fsspec.filesystem("s3", use_listings_cache=False), f"s3://{uuid.uuid4().hex}"
    system.mkdir(bucket)
    return system, bucket


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """On matrices this small, threads only wait for each other."""
    with threadpool_limits(1, "blas"):
        yield
