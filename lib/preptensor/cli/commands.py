"""The table of commands."""

from typing import Any

from preptensor import settings
from preptensor.cli import actions, correcting, questions
from preptensor.cli.actions import job
from preptensor.cli.parser import Argument, Command


def _optional(flag: str, metavar: str, text: str, **details: Any) -> Argument:
    return flag, {"metavar": metavar, "help": text, **details}


def _required(flag: str, metavar: str, text: str, **details: Any) -> Argument:
    return _optional(flag, metavar, text, required=True, **details)


def _switch(flag: str, text: str) -> Argument:
    return flag, {"action": "store_true", "help": text}


def _output(metavar: str) -> Argument:
    return _required("--output", metavar, "the folder to write")


def _words(*names: str) -> list[Argument]:
    return [(name, {}) for name in names]


_MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}
_CORPUS = _required("--input", "PATH", "files, folders or globs", dest="inputs", **_MANY)
_COUNTS = _required("--counts", "COUNTS", "the output of count")
_MODEL = _required("--model", "MODEL", "a model folder, or vectors in word2vec's or GloVe's format")
_QUERIED = _optional("--model", "MODEL", "a folder or a file of vectors (default: $PREPTENSOR_MODEL, or the demo's)")
_TOP = _optional("--top", "N", "how many answers (default: %(default)s)", type=int, default=10)
_REPORT = _output("REPORT")
_EXTRA_COUNTS = _optional("--counts", "COUNTS", "the model's counts, which make the default system much better")
_COMPARE = _optional("--compare", "MODEL", "other vectors for the same system, such as word2vec's", **_MANY)
_PARSER = _optional("--parser", "PARSER", "from train-parser (default: $PREPTENSOR_PARSER, or the built-in)")
_TENSOR = _optional("--model", "MODEL", "the output of decompose, to help attach prepositional phrases")
_TREEBANK = _required("--treebank", "PATH", "Penn-style trees: files, folders or globs", **_MANY)
_INSTANCES = "a file in the RRR format, or the common prefix of Belinkov's files"
_EDITS = "text with (written*/correct) edits, or M2"
_CORRECTOR = _optional("--corrector", "DIR", "the output of train-corrector")
_CORPUS_OF_A_CORRECTOR = [
    _optional("--counts", "COUNTS", "the output of count, to screen and to give evidence"),
    _optional("--model", "MODEL", "the output of decompose, likewise; training without a judge needs one"),
]
_ASKED = [
    _optional("--counts", "COUNTS", "the output of count (default: $PREPTENSOR_COUNTS, or the demo's)"),
    _switch("--exact", "do not merge inflections"),
    _optional("--output", "FILE", "a new file to write (default: standard output)"),
]
_ROWS = _optional("--top", "N", "rows in each section, at most; 0 gives all", type=int)


def _formats(*names: str) -> Argument:
    return "--format", {"choices": ["table", "csv", "json", *names], "help": "default: by the output's name, or table"}


COMMANDS = [
    Command(
        "demo",
        "count and decompose a Wikipedia excerpt",
        actions.demo,
        [_optional("--output", "DIR", "default: %(default)s", default=actions.DEMO_FOLDER)],
    ),
    Command(
        "count",
        "count triples, on Spark",
        job("count"),
        [
            _CORPUS,
            _output("COUNTS"),
            _optional("--parser", "PARSER", "for --syntax (default: the built-in)"),
            _optional("--vocabulary", "COUNTS", "use the words and ids of these counts, so that the two can be merged"),
        ],
        settings.Count,
    ),
    Command(
        "merge",
        "add up counts of different texts, on Spark",
        job("merge"),
        [_required("--counts", "COUNTS", "two or more outputs of count or merge", **_MANY), _output("COUNTS")],
        settings.Merge,
    ),
    Command(
        "decompose",
        "fit vectors to counts",
        job("decompose"),
        [
            _COUNTS,
            _output("MODEL"),
            _optional("--start-from", "MODEL", "an earlier model: the fit is quicker, and the vectors stay comparable"),
        ],
        settings.Decompose,
    ),
    Command(
        "baseline", "train word2vec or GloVe", job("train_baseline"), [_CORPUS, _output("MODEL")], settings.Baseline
    ),
    Command("info", "describe an output folder", actions.info, _words("folder")),
    Command(
        "export",
        "write counts as FROSTT .tns, or vectors in word2vec's formats",
        actions.export,
        [
            _optional("--counts", "COUNTS", "the output of count"),
            _optional("--model", "MODEL", "the output of decompose or baseline"),
            _required("--output", "FILE", "the file to write"),
            ("--format", {"choices": ["tns", "text", "binary"], "help": "default: binary for .bin, else text"}),
            _switch("--log", "write log(1 + count)"),
        ],
    ),
    Command(
        "profile",
        "the prepositions that go with a word, or the words that go with a preposition",
        questions.profile,
        [
            _optional("words", "WORD", 'a word, a preposition, or both, as "depend on"', nargs="+"),
            _optional("--model", "MODEL", "adds what is likely but was never seen, or a preposition's uses"),
            *_ASKED,
            _ROWS,
            _formats("html"),
        ],
    ),
    Command(
        "concordance",
        "the lines behind a count, from counts made with --contexts",
        questions.concordance,
        [
            _optional("words", "WORD", 'a word and its preposition, as "depend on" or "in december"', nargs="+"),
            _optional("--child", "WORD", 'only lines with this child, as "weather" for "depend on"'),
            _optional("--head", "WORD", 'only lines with this head, as "born" for "in december"'),
            *_ASKED,
            _optional("--top", "N", "lines to draw; 0 gives all (default: %(default)s)", type=int, default=20),
            _optional("--seed", "N", "another seed draws other lines", type=int, default=0),
            _formats(),
        ],
    ),
    Command(
        "contrast",
        "what tells prepositions apart, or a word's prepositions in two corpora",
        questions.contrast,
        [
            _optional("words", "WORD", "two or more prepositions; or with --against, one word", nargs="+"),
            _optional("--against", "COUNTS", "the counts of the second corpus"),
            *_ASKED,
            _ROWS,
            _formats(),
        ],
    ),
    Command("vector", "print a word's vector", actions.vector, [*_words("word"), _QUERIED]),
    Command("similar", "the nearest words or prepositions", actions.similar, [*_words("word"), _QUERIED, _TOP]),
    Command("score", "score a triple", actions.score, [*_words("head", "preposition", "child"), _QUERIED]),
    Command(
        "join", "the prepositions that best join two words", actions.join, [*_words("head", "child"), _QUERIED, _TOP]
    ),
    Command(
        "paraphrase",
        'one-word verbs for a phrase such as "made from"',
        actions.paraphrase,
        [
            ("phrase", {"nargs": "+"}),
            _QUERIED,
            _TOP,
        ],
        settings.Paraphrase,
    ),
    Command(
        "evaluate similarity", "Table 1, word similarity and analogies", job("evaluate_similarity"), [_MODEL, _REPORT]
    ),
    Command(
        "evaluate paraphrase",
        "the paper's phrasal verbs, and WordNet's",
        job("evaluate_paraphrase"),
        [_MODEL, _required("--wordnet", "DIR", "the folder with WordNet's data.verb"), _REPORT, _COMPARE],
        settings.Paraphrase,
    ),
    Command(
        "evaluate prepositions",
        "name and attach gold phrases, with no labelled instance",
        job("evaluate_prepositions"),
        [_MODEL, _required("--test", "PATH", f"a treebank, {_INSTANCES}", **_MANY), _REPORT, _COMPARE],
        settings.Phrases,
    ),
    Command(
        "evaluate attachment",
        "train and test an attacher",
        job("evaluate_attachment"),
        [
            *(_MODEL, _EXTRA_COUNTS, _required("--train", "PATH", _INSTANCES), _required("--test", "PATH", _INSTANCES)),
            *(_REPORT, _COMPARE),
        ],
        settings.Task,
    ),
    Command(
        "evaluate selection",
        "score a corrector: the built-in one, a stored one, or one trained here",
        job("evaluate_selection"),
        [
            _required("--test", "FILE", _EDITS, **_MANY),
            _optional("--train", "FILE", _EDITS, **_MANY),
            _CORRECTOR,
            *_CORPUS_OF_A_CORRECTOR,
            _REPORT,
            _COMPARE,
        ],
        settings.Selection,
    ),
    Command(
        "train-corrector",
        "train and save a corrector",
        job("train_corrector"),
        [
            _optional("--train", "FILE", _EDITS, **_MANY),
            _optional("--text", "PATH", "in place of --train: edited text, to plant errors in", **_MANY),
            *_CORPUS_OF_A_CORRECTOR,
            _output("CORRECTOR"),
        ],
        settings.TrainCorrector,
    ),
    Command(
        "correct",
        "find wrong, missing and superfluous prepositions",
        correcting.correct,
        [
            _optional("files", "FILE", "text, .md, .tex, .docx, or folders (default: standard input)", nargs="*"),
            _optional("--corrector", "DIR", "from train-corrector (default: $PREPTENSOR_CORRECTOR, or the built-in)"),
            *_CORPUS_OF_A_CORRECTOR,
            ("--format", {"choices": ["show", "html", "jsonl", "m2", "text"], "help": "text applies the suggestions"}),
            _optional("--output", "FILE", "a new file to write (default: standard output)"),
            _switch("--check", "exit with status 3 if anything is suggested"),
        ],
        settings.Correct,
    ),
    Command(
        "correct-corpus",
        "suggest better prepositions for a corpus, on Spark",
        job("correct_corpus"),
        [
            _optional("--corrector", "DIR", "from train-corrector, count or decompose (default: the built-in)"),
            _CORPUS,
            _output("DIR"),
        ],
        settings.CorrectCorpus,
    ),
    Command(
        "train-attacher",
        "train and save an attacher",
        job("train_attacher"),
        [_MODEL, _EXTRA_COUNTS, _required("--train", "PATH", _INSTANCES), _output("ATTACHER")],
        settings.Training,
    ),
    Command(
        "attach",
        "rank the heads that a prepositional phrase may have",
        actions.attach,
        [
            _optional("text", "TEXT", 'a sentence; or with --heads, a phrase such as "with his telescope"'),
            _PARSER,
            _optional("--heads", "WORD", "the candidates in order; saw/V and saw/N say which", nargs="+"),
            _optional("--attacher", "DIR", "the output of train-attacher; without one, the model alone ranks"),
            _optional("--model", "MODEL", "the output of decompose; with --heads, the default is as for `similar`"),
        ],
    ),
    Command(
        "train-parser",
        "train a parser and its tagger",
        job("train_parser"),
        [
            _TREEBANK,
            _optional("--text", "PATH", "raw text, millions of words, to learn from too", **_MANY),
            _output("PARSER"),
        ],
        settings.TrainParser,
    ),
    Command(
        "parse",
        "parse text into trees or dependencies",
        actions.parse,
        [
            _PARSER,
            _optional("--input", "PATH", "files, folders or globs (default: standard input)", dest="inputs", **_MANY),
            _optional("--output", "DIR", "parse on Spark into this folder of Parquet (default: print)"),
            ("--format", {"choices": ["trees", "conllu"], "default": "trees", "help": "what is printed"}),
            _TENSOR,
        ],
        settings.Reading,
    ),
    Command(
        "dependencies",
        "write a treebank's dependencies as CoNLL-U",
        actions.dependencies,
        [_TREEBANK, _optional("--output", "FILE", "a new file to write (default: standard output)")],
    ),
    Command(
        "evaluate parser",
        "brackets, dependencies and attachment",
        actions.evaluate_parser,
        [
            _PARSER,
            _required("--test", "PATH", "Penn-style trees", **_MANY),
            _switch("--gold-tags", "use the trees' own tags"),
            _switch("--ablation", "also measure without hints, without words and without distance"),
            *(_TENSOR, _REPORT),
        ],
    ),
    Command("download", "fetch and check the public evaluation data", actions.download, [_output("DATA")]),
    Command(
        "reproduce",
        "run the papers' experiments, and write one HTML page",
        actions.reproduce,
        [
            _required("--data", "DATA", "the folder with corpus/ and the evaluation data"),
            _output("DIR"),
            _required("--paper", "FILE", "the papers' settings, such as conf/paper.toml"),
            _optional("--seeds", "N", "for our attachment system (default: %(default)s)", type=int, default=5),
        ],
    ),
]
