"""Every run behind the page. Each is a finished folder, so a second attempt skips what is done."""

from functools import cached_property
from typing import Any

import preptensor
from preptensor.progress import say
from preptensor.reproduction.learners import split_learners
from preptensor.selection.systems import AUTO, NO_JUDGE, judge_or_none
from preptensor.storage.folder import Folder
from preptensor.storage.paths import PathLike

BASELINES = ("word2vec", "glove")
ATTACHMENT_SETS = {
    "Belinkov": ("attachment/belinkov/wsj.2-21.txt.dep.pp", "attachment/belinkov/wsj.23.txt.dep.pp"),
    "RRR": ("attachment/rrr/training", "attachment/rrr/test"),
}
SELECTION_TRAINING = "selection/CLC_FCE.txt"
SELECTION_TESTS = {"CoNLL": "selection/CoNLL.txt", "Stack Exchange": "selection/stackexchange.txt"}
LEARNERS = "selection/write-and-improve"
TREEBANKS = {"wsj-sample": "test", "craft": "dev"}
BUILT_IN_TEST = "treebanks/gum/dev"
PHRASE_TESTS = (ATTACHMENT_SETS["Belinkov"][0], ATTACHMENT_SETS["RRR"][1], BUILT_IN_TEST)
_LAST_PHRASES = 6000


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
    def counts(self) -> Any:
        return preptensor.count(self.data / "corpus", self.output / "counts")

    @cached_property
    def syntax_counts(self) -> Any:
        return preptensor.count(self.data / "corpus", self.output / "syntax-counts", syntax=True)

    def model(self, name: str) -> Any:
        """One of "default", "syntax" (from parses), the paper's "als" or "weighted", or a baseline."""
        folder = self.output / f"models/{name}"
        if name in BASELINES:
            return preptensor.train_baseline(self.data / "corpus", folder, self._paper, method=name)
        if name in ("default", "syntax"):
            return preptensor.decompose(self.counts if name == "default" else self.syntax_counts, folder)
        return preptensor.decompose(self.counts, folder, self._paper, method=name)

    def _report(self, task: str, name: str, *arguments: Any, **options: Any) -> Any:
        say(f"== {task}: {name}")
        return getattr(preptensor, f"evaluate_{task}")(*arguments, self.output / f"reports/{task}-{name}", **options)

    def similarity(self, name: str) -> Any:
        return self._report("similarity", name, self.model(name))

    def paraphrase(self, name: str) -> Any:
        if not self._has("wordnet/data.verb"):
            return None
        others = [self.model("word2vec")] if name in ("default", "syntax") else []
        return self._report("paraphrase", name, self.model(name), self.data / "wordnet", compare=others)

    def _task(self, task: str, name: str, paper: bool, *paths: Any, seeds: int = 1) -> Any:
        if paper:
            others = [self.model(other) for other in ("als", *BASELINES)]
            options: dict[str, Any] = {"config": self._paper, "compare": others, "ablation": True}
            return self._report(task, f"{name}-paper", self.model("weighted"), *paths, **options)
        options = {"counts": self.counts, "compare": [self.model("word2vec")], "seeds": seeds}
        return self._report(task, f"{name}-default", self.model("default"), *paths, **options)

    def attachment(self, name: str, paper: bool) -> Any:
        if not self._has(*ATTACHMENT_SETS[name]):
            return None
        paths = [self.data / path for path in ATTACHMENT_SETS[name]]
        return self._task("attachment", name.lower(), paper, *paths, seeds=self.seeds)

    def attachment_by_parses(self, name: str) -> Any:
        if not self._has(*ATTACHMENT_SETS[name]):
            return None
        paths = [self.data / path for path in ATTACHMENT_SETS[name]]
        options = {"counts": self.syntax_counts, "compare": [self.model("word2vec")], "seeds": self.seeds}
        return self._report("attachment", f"{name.lower()}-syntax", self.model("syntax"), *paths, **options)

    def prepositions(self) -> Any:
        if not (tests := [self.data / path for path in PHRASE_TESTS if self._has(path)]):
            return None
        options = {"compare": [self.model("word2vec")], "last": _LAST_PHRASES}
        return self._report("prepositions", "syntax", self.model("syntax"), tests, **options)

    def selection(self, paper: bool) -> Any:
        tests = [self.data / path for path in SELECTION_TESTS.values() if self._has(path)]
        if not (tests and self._has(SELECTION_TRAINING)):
            return None
        return self._task("selection", "fce", paper, self.data / SELECTION_TRAINING, tests)

    def judged_selection(self, trained: bool) -> Any:
        tests = [self.data / path for path in SELECTION_TESTS.values() if self._has(path)]
        if not (tests and self._has(LEARNERS)) or judge_or_none(AUTO) == NO_JUDGE:
            return None
        training, development = split_learners(self.data / LEARNERS, self.output / "write-and-improve")
        name = "trained" if trained else "as-installed"
        return self._report("selection", name, None, training if trained else None, [*tests, development])

    def built_in_parser(self) -> Any:
        if not self._has(BUILT_IN_TEST):
            return None
        return self._report("parser", "built-in", None, self.data / BUILT_IN_TEST, model=self.model("syntax"))

    def parser(self, treebank: str, paper: bool, gold_tags: bool) -> Any:
        train, test = (f"treebanks/{treebank}/{part}" for part in ("train", TREEBANKS[treebank]))
        if not self._has(train, test):
            return None
        name = f"{treebank}-{'paper' if paper else 'default'}"
        folder = self.output / f"parsers/{name}"
        preptensor.train_parser(self.data / train, folder, self._paper if paper else None)
        options: dict[str, Any] = {"gold_tags": gold_tags}
        if gold_tags:
            options |= {"model": self.model("default"), "ablation": treebank == "wsj-sample"}
        return self._report(
            "parser", f"{name}-{'gold' if gold_tags else 'own'}-tags", folder, self.data / test, **options
        )
