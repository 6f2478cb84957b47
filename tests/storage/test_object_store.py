import gzip

import numpy as np
import pytest
from s3fs import S3File

import preptensor
from preptensor import PreptensorError
from preptensor.storage import files
from preptensor.storage.folder import Finished
from preptensor.storage.inputs import list_inputs
from preptensor.storage.outputs import Recipe, produce
from preptensor.storage.paths import locate, spell
from processes import run

RECIPE = Recipe("report", ("*.txt",), {}, {})


def test_the_whole_pipeline_on_s3(spark, s3, corpus, counts, model, monkeypatch):
    system, bucket = s3
    for name in ("mv", "copy"):
        monkeypatch.setattr(system, name, None)  # nothing is published by renaming
    lines = corpus.read_bytes().splitlines(keepends=True)
    system.pipe({f"{bucket}/my text/é.txt": b"".join(lines[:999]), f"{bucket}/my text/_SUCCESS": b"\0"})
    system.pipe(f"{bucket}/my text/more/b.gz", gzip.compress(b"".join(lines[999:])))
    remote = preptensor.count(f"{bucket}/my text/", f"{bucket}/counts", tokenized=True)
    assert all((remote.slice(name) != counts.slice(name)).nnz == 0 for name in counts.slice_names)
    fitted = preptensor.decompose(remote.path, f"{bucket}/model", rank=12, iterations=8)
    assert np.array_equal(fitted.vectors, model.vectors)
    preptensor.export_vectors(fitted.path, f"{bucket}/vectors.bin", binary=True)
    assert np.array_equal(preptensor.Model(f"{bucket}/vectors.bin").vectors, model.vectors)
    assert "Table 1" in str(preptensor.evaluate_similarity(fitted.path, f"{bucket}/report"))
    assert {name.split("/", 2)[2] for name in system.find(fitted.path)} == {
        *fitted.manifest["files"],
        "manifest.json",
        "_recipe.json",
    }


def test_listings_go_past_the_first_page(s3):
    system, bucket = s3
    system.pipe({f"{bucket}/text/{n:04}.txt": b"x" for n in range(1010)})
    for path in (f"{bucket}/text", f"{bucket}/text/*.txt"):
        assert [file.path for file in list_inputs(path)] == [f"{bucket}/text/{n:04}.txt" for n in range(1010)]


def test_a_failed_upload_leaves_nothing_and_can_be_repeated(s3, monkeypatch):
    system, bucket = s3
    real = S3File._call_s3

    def fail_second_part(self, method, *arguments, **options):
        if options.get("PartNumber") == 2:
            raise OSError("connection reset")
        return real(self, method, *arguments, **options)

    def fill(claim):
        with files.writing(claim / "big.txt") as stream:
            for _ in range(3):
                stream.write(bytes(5 << 20))
        return {}

    monkeypatch.setattr(locate(bucket)[0], "default_block_size", 5 << 20)
    with monkeypatch.context() as failing:
        failing.setattr(S3File, "_call_s3", fail_second_part)
        with pytest.raises(PreptensorError, match=r"cannot write .*big.txt: connection reset"):
            produce(f"{bucket}/out", RECIPE, fill)
    assert not system.find(bucket) and not system.list_multipart_uploads(bucket.removeprefix("s3://"))
    assert produce(f"{bucket}/out", RECIPE, fill).manifest["files"] == {"big.txt": 15 << 20}


def test_a_live_run_keeps_its_output_and_a_dead_one_does_not(s3):
    system, bucket = s3

    def meet(claim):
        with pytest.raises(PreptensorError, match="another run is writing"):
            produce(claim.path, RECIPE, meet)
        return {}

    system.pipe(f"{bucket}/out/.lock", b"a run that died")
    produce(f"{bucket}/out", RECIPE, meet)
    assert Finished(f"{bucket}/out").manifest["kind"] == "report"


def test_of_two_uploads_to_one_name_the_later_is_refused(s3):
    system, bucket = s3
    with pytest.raises(PreptensorError, match="already exists"), files.writing_new(f"{bucket}/v") as stream:
        stream.write(b"later")
        system.pipe(f"{bucket}/v", b"first")
    assert system.cat(f"{bucket}/v") == b"first"


def test_an_unreachable_store_is_one_line():
    done = run("preptensor", "info", "s3://bucket/counts", AWS_ENDPOINT_URL="http://127.0.0.1:9", AWS_MAX_ATTEMPTS="1")
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 1)
    assert "127.0.0.1:9" in done.stdout


def test_an_hdfs_path_keeps_its_name_node():
    class Hadoop:
        storage_options = {"host": "name-node", "port": 8020}  # noqa: RUF012

        def unstrip_protocol(self, path):
            return f"hdfs://{path}"

    assert spell(Hadoop(), "/data/counts/") == "hdfs://name-node:8020/data/counts"
