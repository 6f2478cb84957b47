"""What each command does. A stage is imported only when its command runs, so that --help is quick."""

import itertools
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import preptensor
from preptensor.cli.streams import read_input, show, write_output, write_result
from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.settings import Paraphrase, Reading, resolve

DEMO_FOLDER = "output/demo"
MAX_TEXT_BYTES = 256 << 20


def job(name: str) -> Callable[..., None]:
    """Run the function of that name in the Python API, and end with its totals or its report."""

    def run(**options: Any) -> None:
        from preptensor.info import summary

        result = getattr(preptensor, name)(**options)
        with suppress(PreptensorError):  # the result is in its folder, whatever becomes of this
            show(*([result] if result.manifest["kind"] == "report" else summary(result.manifest)))

    return run


def info(folder: str) -> None:
    from preptensor.info import describe

    show(describe(folder))


def export(counts: str | None, model: str | None, output: str, format: str | None, log: bool) -> None:
    from preptensor.storage.compression import extension_of

    if counts and not model and format in (None, "tns"):
        preptensor.export_counts(counts, output, log)
    elif model and not counts and format != "tns" and not log:
        binary = format == "binary" if format else extension_of(output) == ".bin"
        preptensor.export_vectors(model, output, binary)
    else:
        raise PreptensorError("give either --counts (format tns, --log) or --model (formats text and binary)")


def demo(output: str) -> None:
    from preptensor.demo import run_demo

    show(run_demo(output))


def given_or_usual(path: str | None, name: str, in_demo: str) -> str:
    """The option's value, or the environment's, or the demo's."""
    variable = f"PREPTENSOR_{name.upper()}"
    if path := path or os.environ.get(variable):
        return path
    if os.path.isdir(usual := f"{DEMO_FOLDER}/{in_demo}"):
        say(f"Note: using the demo's toy {in_demo} in {usual}; give --{name} for real answers.")
        return usual
    raise PreptensorError(f"give --{name} or set {variable}, or run `preptensor demo` first")


def open_model(path: str | None) -> Any:
    return preptensor.Model(given_or_usual(path, "model", "model"))


def _read_standard_input() -> bytes:
    from preptensor.storage.filetypes import decode

    data = read_input(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise PreptensorError(f"standard input has over {MAX_TEXT_BYTES >> 20} MiB; give a corpus with --input")
    decode(data, "standard input")
    return data


def print_ranking(ranking: list[tuple[str, float]]) -> None:
    width = max((len(word) for word, _ in ranking), default=0)
    for word, score in ranking:
        show(f"{word:<{width}}  {score:6.3f}")


def vector(model: str | None, word: str) -> None:
    show(" ".join(f"{value:.6f}" for value in open_model(model).vector(word)))


def similar(model: str | None, word: str, top: int) -> None:
    print_ranking(open_model(model).similar(word, top))


def score(model: str | None, head: str, preposition: str, child: str) -> None:
    show(f"{open_model(model).score(head, preposition, child):.3f}")


def join(model: str | None, head: str, child: str, top: int) -> None:
    print_ranking(open_model(model).join(head, child, top))


def paraphrase(model: str | None, phrase: list[str], top: int, **options: Any) -> None:
    composition = resolve(Paraphrase, **options).composition
    print_ranking(open_model(model).paraphrase(" ".join(phrase), top, composition))


def attach(text: str, heads: list[str] | None, attacher: str | None, parser: str | None, model: str | None) -> None:
    if not heads:
        if attacher:
            raise PreptensorError("--attacher ranks the candidates of --heads; a sentence needs none")
        found = _open_parser(parser, model).attach(text)
        for head, preposition, child in found:
            show(f"{head} <- {preposition} {child}")
        if not found:
            say("No prepositional phrase was found.")
    elif len(words := [word for sentence in preptensor.sentences(text) for word in sentence]) < 2:
        raise PreptensorError('give a phrase and its heads: attach "with his telescope" --heads saw elephant')
    elif attacher:
        print_ranking(preptensor.Attacher(attacher).attach(heads, words[0], words[-1]))
    else:
        print_ranking(preptensor.attach_by_model(open_model(model), heads, words[0], words[-1]))


def _parser_path(parser: str | None) -> str | None:
    """None stands for the built-in one."""
    return parser or os.environ.get("PREPTENSOR_PARSER") or None


def _open_parser(parser: str | None, model: str | None) -> Any:
    return preptensor.Parser(_parser_path(parser), model)


def parse(
    parser: str | None, inputs: list[str] | None, output: str | None, model: str | None, format: str, **options: Any
) -> None:
    """On Spark into a folder; or without --output, here and to standard output."""
    from preptensor.corpus.extraction import read_corpus
    from preptensor.corpus.splits import corpus_files
    from preptensor.parsing.trees.conllu import to_conllu
    from preptensor.parsing.trees.dependencies import to_dependencies
    from preptensor.text.tokens import typed_text

    if output and not inputs:
        raise PreptensorError("--output needs --input")
    if output:
        return job("parse_corpus")(parser=_parser_path(parser), inputs=inputs, output=output, model=model, **options)
    settings, loaded, numbers = resolve(Reading, **options), _open_parser(parser, model), itertools.count(1)
    texts = (
        read_corpus(corpus_files(inputs), settings)
        if inputs
        else [typed_text(_read_standard_input(), settings.tokenized)]
    )
    for parses in (parses for text in texts for parses in loaded.batches(text, settings.tokenized)):
        if format == "conllu":
            blocks = [to_conllu(to_dependencies(tree), next(numbers), *spelt) for tree, *spelt in parses.sentences()]
            write_output("".join(blocks).encode())
        else:
            show(*parses.trees())


def evaluate_parser(parser: str | None, **options: Any) -> None:
    job("evaluate_parser")(parser=_parser_path(parser), **options)


def dependencies(treebank: list[str], output: str | None) -> None:
    from preptensor.parsing.trees.conllu import to_conllu
    from preptensor.parsing.trees.dependencies import to_dependencies

    trees = enumerate(preptensor.read_treebank(treebank), 1)
    write_result((to_conllu(to_dependencies(tree), number).encode() for number, tree in trees), output)


def download(output: str) -> None:
    preptensor.download(output)


def reproduce(**options: Any) -> None:
    show(preptensor.reproduce(**options))
