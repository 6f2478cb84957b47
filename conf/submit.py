"""Submits a job of jobs/ to EMR or Dataproc, through `aws` or `gcloud`. See docs/emr.md and docs/dataproc.md."""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

CONF = Path(__file__).resolve().parent
JOBS = CONF.parent / "jobs"
ON_EXECUTORS = ("count_triples", "merge_counts", "parse_corpus", "correct_corpus")  # the others use the driver alone
UNPACKED_PYTHON, INSTALLED_PYTHON = "./environment/bin/python", "/opt/preptensor/bin/python"


def properties(platform: str, job: str) -> dict[str, str]:
    size = "count" if job in ON_EXECUTORS else "decompose"
    own = CONF / f"{platform}-{size}.conf"
    lines = (own if own.exists() else CONF / f"{platform.split('-')[0]}-{size}.conf").read_text().splitlines()
    pairs = [line.split(maxsplit=1) for line in lines if line.strip() and not line.startswith("#")]
    return {name: value.strip() for name, value in pairs}


def as_options(values: dict[str, str]) -> list[str]:
    return [part for name, value in values.items() for part in ("--conf", f"{name}={value}")]


def as_list(values: dict[str, str]) -> str:
    """gcloud's way to name another separator than the comma, which a value may hold."""
    return "^#^" + "#".join(f"{name}={value}" for name, value in values.items())


def emr(given: argparse.Namespace) -> list[str]:
    pythons = dict.fromkeys(["spark.pyspark.python", "spark.pyspark.driver.python"], UNPACKED_PYTHON)
    arguments = ["--deploy-mode", "cluster", "--archives", f"{given.code}/environment.tar.gz#environment"]
    arguments += as_options(properties("emr", given.job) | pythons)
    arguments += [f"{given.code}/jobs/{given.job}.py", *given.arguments]
    step = {"Type": "Spark", "Name": given.job, "ActionOnFailure": "CANCEL_AND_WAIT", "Args": arguments}
    return ["aws", "emr", "add-steps", "--cluster-id", given.cluster, "--steps", json.dumps([step])]


def emr_serverless(given: argparse.Namespace) -> list[str]:
    variables = ["emr-serverless.driverEnv.PYSPARK_DRIVER_PYTHON", "emr-serverless.driverEnv.PYSPARK_PYTHON"]
    values = {f"spark.{name}": UNPACKED_PYTHON for name in [*variables, "executorEnv.PYSPARK_PYTHON"]}
    values["spark.archives"] = f"{given.code}/environment.tar.gz#environment"
    submit = {
        "entryPoint": f"{given.code}/jobs/{given.job}.py",
        "entryPointArguments": given.arguments,
        "sparkSubmitParameters": " ".join(as_options(properties("emr-serverless", given.job) | values)),
    }
    where = ["--application-id", given.application, "--execution-role-arn", given.role]
    return ["aws", "emr-serverless", "start-job-run", *where, "--job-driver", json.dumps({"sparkSubmit": submit})]


def dataproc_cluster(given: argparse.Namespace) -> list[str]:
    return [
        *("gcloud", "dataproc", "clusters", "create", given.cluster, "--region", given.region),
        *("--image-version", "3.0", "--initialization-actions", f"{given.code}/dataproc-install.sh"),
        *("--metadata", f"preptensor-environment={given.code}/environment.tar.gz"),
        *("--master-machine-type", "n2-highmem-8", "--worker-machine-type", "n2-standard-8", "--num-workers", "4"),
    ]


def dataproc(given: argparse.Namespace) -> list[str]:
    pythons = dict.fromkeys(["spark.pyspark.python", "spark.pyspark.driver.python"], INSTALLED_PYTHON)
    return [
        *("gcloud", "dataproc", "jobs", "submit", "pyspark", str(JOBS / f"{given.job}.py")),
        *("--cluster", given.cluster, "--region", given.region),
        *("--properties", as_list(properties("dataproc", given.job) | pythons), "--", *given.arguments),
    ]


def dataproc_serverless(given: argparse.Namespace) -> list[str]:
    return [
        *("gcloud", "dataproc", "batches", "submit", "pyspark", str(JOBS / f"{given.job}.py")),
        *(
            "--region",
            given.region,
            "--version",
            "3.0",
            "--deps-bucket",
            given.bucket,
            "--container-image",
            given.image,
        ),
        *("--properties", as_list(properties("dataproc-serverless", given.job)), "--", *given.arguments),
    ]


TARGETS = {
    emr: ["cluster", "code"],
    emr_serverless: ["application", "role", "code"],
    dataproc_cluster: ["cluster", "region", "code"],
    dataproc: ["cluster", "region"],
    dataproc_serverless: ["region", "bucket", "image"],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="show the command, and do not run it")
    targets = parser.add_subparsers(required=True)
    for build, needed in TARGETS.items():
        target = targets.add_parser(build.__name__.replace("_", "-"), allow_abbrev=False)
        target.set_defaults(build=build)
        for name in needed:
            target.add_argument(f"--{name}", required=True, type=lambda value: value.rstrip("/"))
        if build is not dataproc_cluster:
            target.add_argument("job", choices=sorted(path.stem for path in JOBS.glob("*.py")))
            target.add_argument("arguments", nargs=argparse.REMAINDER, help="the job's own")
    given = parser.parse_args()
    command = given.build(given)
    print(shlex.join(command), flush=True)
    try:
        return 0 if given.print else subprocess.call(command)
    except FileNotFoundError:
        parser.exit(1, f"{command[0]} is not installed, or not on PATH\n")


if __name__ == "__main__":
    sys.exit(main())
