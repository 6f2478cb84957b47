"""What can be tested of the clouds without one: the commands that are built, and the choices that the code makes."""

import json
import shlex
import sys

import botocore.session
import pytest
from botocore.validate import validate_parameters

from preptensor import machine
from preptensor.spark import platforms
from preptensor.storage.paths import absolute, is_local
from processes import ROOT, run

AWKWARD = ["--input", "s3://b/my text,1", "--output", 's3://b/"out"']


def built(*arguments):
    done = run(sys.executable, ROOT / "conf/submit.py", "--print", *arguments)
    assert done.returncode == 0, done.stdout
    return shlex.split(done.stdout)


def after(command, flag):
    return command[command.index(flag) + 1]


def test_an_emr_step():
    command = built("emr", "--cluster", "j-1", "--code", "s3://b/code/", "count_triples", *AWKWARD)
    (step,) = json.loads(after(command, "--steps"))
    assert step["Args"][-5:] == ["s3://b/code/jobs/count_triples.py", *AWKWARD]
    assert after(step["Args"], "--archives") == "s3://b/code/environment.tar.gz#environment"
    assert "spark.executor.memoryOverhead=5g" in step["Args"]


@pytest.mark.parametrize("job", ["count_triples", "decompose"])
def test_emr_serverless_stays_within_the_default_quota(job):
    role = "arn:aws:iam::123456789012:role/jobs"
    command = built("emr-serverless", "--application", "00a", "--role", role, "--code", "s3://b/code", job, *AWKWARD)
    driver = json.loads(after(command, "--job-driver"))
    shape = (
        botocore.session.get_session().get_service_model("emr-serverless").operation_model("StartJobRun").input_shape
    )
    request = {"applicationId": "00a", "clientToken": "t", "executionRoleArn": role, "jobDriver": driver}
    validate_parameters(request, shape)
    assert driver["sparkSubmit"]["entryPointArguments"] == AWKWARD
    values = dict(part.split("=") for part in driver["sparkSubmit"]["sparkSubmitParameters"].split()[1::2])
    executors = int(values["spark.executor.instances"]) * int(values.get("spark.executor.cores", 4))
    assert int(values["spark.driver.cores"]) + executors <= 16


def test_dataproc():
    where = ["--cluster", "c", "--region", "r"]
    assert "gs://b/environment.tar.gz" in after(built("dataproc-cluster", *where, "--code", "gs://b"), "--metadata")
    command = built("dataproc", *where, "merge_counts", *AWKWARD)
    assert command[-5:] == ["--", *AWKWARD] and command[5] == str(ROOT / "jobs/merge_counts.py")
    assert "#spark.pyspark.python=/opt/preptensor/bin/python" in after(command, "--properties")
    batch = built("dataproc-serverless", "--region", "r", "--bucket", "gs://b", "--image", "i", "decompose", *AWKWARD)
    assert after(batch, "--container-image") == "i"
    assert not any(word in after(batch, "--properties") for word in ("shuffle", "yarn", "master"))


def test_a_dataproc_batch_is_not_taken_for_a_laptop(monkeypatch):
    given = {"spark.master": "local", "spark.submit.deployMode": "client"}
    assert platforms.changes(given)["spark.shuffle.compress"] == "false"
    assert platforms.is_quiet(given) and not platforms.disk_vanishes(given)
    monkeypatch.setenv("DATAPROC_WORKLOAD_TYPE", "batch")
    assert platforms.changes(given) == {"spark.master": "dataproc", "spark.log.level": "WARN"}
    assert platforms.disk_vanishes(given) and not platforms.is_quiet(given)


def test_a_drivers_container_limits_its_memory():
    given = {"spark.master": "yarn", "spark.driver.memoryOverhead": "46g"}
    assert platforms.python_memory(given) is None
    assert platforms.python_memory(given | {"spark.submit.deployMode": "cluster"}) == 46 << 30
    assert platforms.python_memory(given | {"spark.emr-serverless.driver.disk": "20g"}) == 46 << 30


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/yarn/c1", "yarn/memory.max"), ("4:memory:/yarn/c1", "memory/yarn/c1/memory.limit_in_bytes")],
)
def test_memory_is_read_from_the_own_cgroup(line, file, tmp_path, monkeypatch):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("12345\n")
    (tmp_path / "own").write_text(f"1:cpu:/\n{line}\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    assert machine.available_memory() == 12345


def test_paths_with_one_slash(monkeypatch):
    assert absolute("file:/data/x") == "/data/x" and is_local("c:/x") and is_local("notes:/x")
    assert absolute("s3:/bucket/x") == "s3://bucket/x"
    asked = []
    monkeypatch.setattr("fsspec.url_to_fs", lambda url, **_: (asked.append(url), url))
    assert not is_local("hdfs:/x") and not is_local("dbfs:/x")
    assert asked == ["hdfs:///x", "dbfs:///x"]


def test_spark_connect_is_refused_in_one_line(corpus, tmp_path):
    done = run("preptensor", "count", "--input", corpus, "--output", tmp_path / "out", SPARK_REMOTE="sc://127.0.0.1:9")
    assert done.returncode == 1 and done.stdout.count("\n") == 1 and "Spark Connect" in done.stdout


@pytest.mark.parametrize(
    "processor",
    [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+f16c,+fma"}],
)
def test_the_kernels_on_lesser_processors(processor, counts, model, tmp_path):
    import platform

    import preptensor

    if platform.machine() != "x86_64" and len(processor) > 1:
        pytest.skip("not an x86")
    settings = processor | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for method in ("als", "weighted"):
        options = ["--rank", 12, "--iterations", 8, "--method", method]
        done = run(
            "preptensor", "decompose", "--counts", counts.path, "--output", tmp_path / method, *options, **settings
        )
        assert done.returncode == 0, done.stdout
    fits = [one.manifest["history"][-1]["fit"] for one in (model, preptensor.Model(tmp_path / "als"))]
    assert fits[1] == pytest.approx(fits[0], rel=0.02)
