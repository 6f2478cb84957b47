"""The table of commands. Each imports its stage only when it runs, so that --help is quick."""

from collections.abc import Callable
from typing import Any

import preptensor
from preptensor import settings
from preptensor.cli.parser import Argument, Command
from preptensor.errors import PreptensorError


def _required(flag: str, metavar: str, text: str, **details: Any) -> Argument:
    return flag, {"required": True, "metavar": metavar, "help": text, **details}


def _output(metavar: str) -> Argument:
    return _required("--output", metavar, "the folder to write")


_CORPUS = _required("--input", "PATH", "files, folders or globs", nargs="+", action="extend", dest="inputs")
_COUNTS = _required("--counts", "COUNTS", "the output of count")


def _job(name: str) -> Callable[..., None]:
    """Run the function of that name in the Python API, and end with its totals."""

    def run(**options: Any) -> None:
        from preptensor.info import summary

        print("\n".join(summary(getattr(preptensor, name)(**options).manifest)))

    return run


def _info(folder: str) -> None:
    from preptensor.info import describe

    print(describe(folder))


def _export(counts: str | None, model: str | None, output: str, format: str | None, log: bool) -> None:
    if counts and not model and format in (None, "tns"):
        preptensor.export_counts(counts, output, log)
    elif model and not counts and format != "tns" and not log:
        binary = format == "binary" if format else ".bin" in output.lower()[-8:]
        preptensor.export_vectors(model, output, binary)
    else:
        raise PreptensorError("give either --counts (format tns, --log) or --model (formats text and binary)")


def _demo(output: str) -> None:
    from preptensor.demo import run_demo

    run_demo(output)


COMMANDS = [
    Command("count", "count triples, on Spark", _job("count"), [_CORPUS, _output("COUNTS")], settings.Count),
    Command(
        "decompose",
        "fit vectors to counts",
        _job("decompose"),
        [_COUNTS, _output("MODEL")],
        settings.Decompose,
    ),
    Command("info", "describe an output folder", _info, [("folder", {})]),
    Command(
        "export",
        "write counts as FROSTT .tns, or vectors in word2vec's formats",
        _export,
        [
            ("--counts", {"help": "the output of count"}),
            ("--model", {"help": "the output of decompose"}),
            _required("--output", "FILE", "the file to write"),
            (
                "--format",
                {"choices": ["tns", "text", "binary"], "help": "default: binary for .bin, else text"},
            ),
            ("--log", {"action": "store_true", "help": "write log(1 + count)"}),
        ],
    ),
    Command(
        "demo",
        "count and decompose a Wikipedia excerpt",
        _demo,
        [("--output", {"default": "output/demo", "metavar": "DIR", "help": "default: %(default)s"})],
    ),
]
