"""What each command does. A stage is imported only when its command runs, so that --help is quick."""

import os
from collections.abc import Callable
from typing import Any

import preptensor
from preptensor.errors import PreptensorError

DEMO_FOLDER = "output/demo"


def job(name: str) -> Callable[..., None]:
    """Run the function of that name in the Python API, and end with its totals or its report."""

    def run(**options: Any) -> None:
        from preptensor.info import summary

        result = getattr(preptensor, name)(**options)
        print(result if result.manifest["kind"] == "report" else "\n".join(summary(result.manifest)))

    return run


def info(folder: str) -> None:
    from preptensor.info import describe

    print(describe(folder))


def export(counts: str | None, model: str | None, output: str, format: str | None, log: bool) -> None:
    if counts and not model and format in (None, "tns"):
        preptensor.export_counts(counts, output, log)
    elif model and not counts and format != "tns" and not log:
        binary = format == "binary" if format else ".bin" in output.lower()[-8:]
        preptensor.export_vectors(model, output, binary)
    else:
        raise PreptensorError("give either --counts (format tns, --log) or --model (formats text and binary)")


def demo(output: str) -> None:
    from preptensor.demo import run_demo

    run_demo(output)


def open_model(path: str | None) -> Any:
    path = path or os.environ.get("PREPTENSOR_MODEL")
    if not path and not os.path.isdir(path := f"{DEMO_FOLDER}/model"):
        raise PreptensorError("give --model, set PREPTENSOR_MODEL, or run `preptensor demo` first")
    return preptensor.Model(path)


def print_ranking(ranking: list[tuple[str, float]]) -> None:
    width = max((len(word) for word, _ in ranking), default=0)
    for word, score in ranking:
        print(f"{word:<{width}}  {score:6.3f}")


def vector(model: str | None, word: str) -> None:
    print(*(f"{value:.6f}" for value in open_model(model).vector(word)))


def similar(model: str | None, word: str, top: int) -> None:
    print_ranking(open_model(model).similar(word, top))


def score(model: str | None, head: str, preposition: str, child: str) -> None:
    print(f"{open_model(model).score(head, preposition, child):.3f}")


def join(model: str | None, head: str, child: str, top: int) -> None:
    print_ranking(open_model(model).join(head, child, top))


def paraphrase(model: str | None, phrase: list[str], top: int, composition: str | None) -> None:
    print_ranking(open_model(model).paraphrase(" ".join(phrase), top, composition))
