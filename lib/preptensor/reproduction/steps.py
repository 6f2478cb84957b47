"""Every run behind the page. Each is a finished folder, so a second attempt skips what is done."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from preptensor.baselines.job import train_baseline
from preptensor.correction.systems import AUTO, NO_JUDGE, judge_or_none
from preptensor.correction.training import train_corrector
from preptensor.counting.counts import Counts
from preptensor.counting.job import count
from preptensor.decomposition.job import decompose
from preptensor.evaluation.attachment import evaluate_attachment
from preptensor.evaluation.correction import evaluate_correction
from preptensor.evaluation.paraphrase import evaluate_paraphrase
from preptensor.evaluation.parser import evaluate_parser
from preptensor.evaluation.prepositions import evaluate_prepositions
from preptensor.evaluation.report import Report
from preptensor.evaluation.similarity import evaluate_similarity
from preptensor.model.model import Model
from preptensor.parsing.parser import train_parser
from preptensor.progress import say
from preptensor.reproduction.learners import split_learners
from preptensor.storage.folder import Folder
from preptensor.storage.paths import PathLike

BASELINES = ("word2vec", "glove")
ATTACHMENT_SETS = {
    "Belinkov": ("attachment/belinkov/wsj.2-21.txt.dep.pp", "attachment/belinkov/wsj.23.txt.dep.pp"),
    "RRR": ("attachment/rrr/training", "attachment/rrr/test"),
}
CORRECTION_TRAINING = "selection/CLC_FCE.txt"
CORRECTION_TESTS = {"CoNLL": "selection/CoNLL.txt", "Stack Exchange": "selection/stackexchange.txt"}
LEARNERS = "selection/write-and-improve"
TREEBANKS = {"wsj-sample": "test", "craft": "dev"}
JUDGED = {
    "as-installed": "As installed",
    "with-counts": "As installed, with --counts",
    "with-model": "As installed, with --model",
    "trained": "Trained on Write & Improve",
}
PHRASE_TESTS = (ATTACHMENT_SETS["Belinkov"][0], ATTACHMENT_SETS["RRR"][1], "treebanks/gum/dev")
_LAST_PHRASES = 6000

Evaluate = Callable[..., Report]


class Steps:
    """An evaluation whose data is absent returns None, and the page says so."""

    def __init__(self, data: PathLike, output: PathLike, paper: PathLike, seeds: int) -> None:
        self.data, self.output, self._paper, self.seeds = Folder(data), Folder(output), paper, seeds

    def _has(self, *names: str) -> bool:
        missing = [name for name in names if not (self.data.has(name) or self.data.has(f"{name}.labels"))]
        if missing:
            say(f"Leaving out what needs {self.data / missing[0]}, which is not there.")
        return not missing

    @cached_property
    def counts(self) -> Counts:
        return count(self.data / "corpus", self.output / "counts")

    @cached_property
    def syntax_counts(self) -> Counts:
        return count(self.data / "corpus", self.output / "syntax-counts", syntax=True)

    @cached_property
    def context_counts(self) -> Counts:
        return count(self.data / "corpus", self.output / "context-counts", contexts=True)

    def model(self, name: Any) -> Model:
        """One of "default", "syntax" (from parses), the paper's "als" or "weighted", or a baseline."""
        folder = self.output / f"models/{name}"
        if name in BASELINES:
            return train_baseline(self.data / "corpus", folder, self._paper, method=name)
        if name in ("default", "syntax"):
            return decompose(self.counts if name == "default" else self.syntax_counts, folder)
        return decompose(self.counts, folder, self._paper, method=name)

    def _report(self, evaluate: Evaluate, name: str, *arguments: Any, **options: Any) -> Report:
        task = evaluate.__name__.removeprefix("evaluate_")
        say(f"== {task}: {name}")
        return evaluate(*arguments, self.output / f"reports/{task}-{name}", **options)

    def similarity(self, name: str) -> Any:
        return self._report(evaluate_similarity, name, self.model(name))

    def paraphrase(self, name: str) -> Any:
        if not self._has("wordnet/data.verb"):
            return None
        others = [self.model("word2vec")] if name in ("default", "syntax") else []
        return self._report(evaluate_paraphrase, name, self.model(name), self.data / "wordnet", compare=others)

    def _task(self, task: Evaluate, name: str, paper: bool, *paths: Any, seeds: int = 1) -> Any:
        if paper:
            others = [self.model(other) for other in ("als", *BASELINES)]
            options: dict[str, Any] = {"config": self._paper, "compare": others, "ablation": True}
            return self._report(task, f"{name}-paper", self.model("weighted"), *paths, **options)
        options = {"counts": self.counts, "compare": [self.model("word2vec")], "seeds": seeds}
        return self._report(task, f"{name}-default", self.model("default"), *paths, **options)

    def attachment(self, name: str, system: str) -> Any:
        """`system` is "paper", or ours with "windows", "parses", or "word2vec" and no counts."""
        if not self._has(*ATTACHMENT_SETS[name]):
            return None
        name, paths = name.lower(), [self.data / path for path in ATTACHMENT_SETS[name]]
        if system in ("paper", "windows"):
            return self._task(evaluate_attachment, name, system == "paper", *paths, seeds=self.seeds)
        model, options = self.model("word2vec"), dict[str, Any](seeds=self.seeds)
        if system == "parses":
            model, options = self.model("syntax"), options | {"counts": self.syntax_counts, "compare": [model]}
        return self._report(evaluate_attachment, f"{name}-{system}", model, *paths, **options)

    def prepositions(self) -> Any:
        if not (tests := [self.data / path for path in PHRASE_TESTS if self._has(path)]):
            return None
        options = {"compare": [self.model("word2vec")], "last": _LAST_PHRASES}
        return self._report(evaluate_prepositions, "syntax", self.model("syntax"), tests, **options)

    def _correction_tests(self, training: str) -> list[str]:
        """None of them, if there is nothing to train on."""
        return [self.data / path for path in CORRECTION_TESTS.values() if self._has(path, training)]

    def correction_by_counts(self, paper: bool) -> Any:
        if not (tests := self._correction_tests(CORRECTION_TRAINING)):
            return None
        return self._task(evaluate_correction, "fce", paper, self.data / CORRECTION_TRAINING, tests)

    def correction_by_contexts(self) -> Any:
        paths = self.data / CORRECTION_TRAINING, self._correction_tests(CORRECTION_TRAINING)
        options = {"counts": self.context_counts, "judge": NO_JUDGE}
        return self._report(evaluate_correction, "fce-contexts", self.model("default"), *paths, **options)

    def correction_by_judge(self, name: str) -> Any:
        """One of JUDGED."""
        if not (tests := self._correction_tests(LEARNERS)) or judge_or_none(AUTO) == NO_JUDGE:
            return None
        training, development = split_learners(self.data / LEARNERS, self.output / "write-and-improve")
        if name == "with-counts":
            return self._report(evaluate_correction, name, None, None, development, counts=self.counts)
        if name == "with-model":
            return self._report(evaluate_correction, name, self.model("default"), None, development)
        options = {}
        if name == "trained":  # training takes long, so it is kept even if scoring is interrupted
            options["corrector"] = self.output / "correctors/write-and-improve"
            train_corrector(None, training, options["corrector"])
        return self._report(evaluate_correction, name, None, None, [*tests, development], **options)

    def built_in_parser(self, test: str, model: str, gold_tags: bool) -> Any:
        if not self._has(path := f"treebanks/{test}"):
            return None
        name = f"built-in-{test.replace('/', '-')}-{model}-{'gold' if gold_tags else 'own'}-tags"
        return self._report(evaluate_parser, name, None, self.data / path, model=self.model(model), gold_tags=gold_tags)

    def parser(self, treebank: str, paper: bool, gold_tags: bool) -> Any:
        train, test = (f"treebanks/{treebank}/{part}" for part in ("train", TREEBANKS[treebank]))
        if not self._has(train, test):
            return None
        name = f"{treebank}-{'paper' if paper else 'default'}"
        folder = self.output / f"parsers/{name}"
        train_parser(self.data / train, folder, self._paper if paper else None)
        options: dict[str, Any] = {"gold_tags": gold_tags}
        if gold_tags:
            options |= {"model": self.model("default"), "ablation": treebank == "wsj-sample"}
        return self._report(
            evaluate_parser, f"{name}-{'gold' if gold_tags else 'own'}-tags", folder, self.data / test, **options
        )
