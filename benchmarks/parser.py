"""Training and parsing, against NLTK's Viterbi parser and, if it is installed, spaCy's small English model."""

import time
from collections.abc import Callable
from importlib.util import find_spec

import nltk

import preptensor
from benchmarks.bench import Bench
from benchmarks.measure import measure, row

_SHORT, _SENTENCES = 25, 6  # NLTK needs seconds for even a short sentence


def _words_a_second(parse: Callable[[], object], words: int) -> float:
    began = time.perf_counter()
    parse()
    return words / (time.perf_counter() - began)


def run(bench: Bench) -> None:
    if not bench.options.data:
        return row("This needs the treebanks: give DATA.")
    treebanks = bench.options.data / "treebanks"
    for name in ("craft", "wsj-sample"):
        trained = bench.time("preptensor", "train-parser", "--treebank", treebanks / name / "train", repeats=1)
        row(f"train-parser on {name}", f"{trained.seconds:.0f} s", f"{trained.gigabytes:.1f} GB")
    parser = preptensor.Parser(bench.output)
    tests = [tree.leaves() for tree in preptensor.read_treebank(treebanks / "wsj-sample/test")]

    trees = [nltk.Tree.fromstring(str(tree)) for tree in preptensor.read_treebank(treebanks / "wsj-sample/train")]
    for tree in trees:
        for place in tree.treepositions("leaves"):
            tree[place] = tree[place[:-1]].label()  # so that it parses gold tags, as ours does
    rules = [rule for tree in trees for rule in nltk.Tree("TOP", [tree]).productions()]
    viterbi = nltk.ViterbiParser(nltk.induce_pcfg(nltk.Nonterminal("TOP"), rules), max_time=None)
    short = [tokens for tokens in tests if len(tokens) <= _SHORT][:_SENTENCES]
    size = sum(map(len, short))
    parser.parse_tagged(tests[-1])
    ours = _words_a_second(lambda: [parser.parse_tagged(tokens) for tokens in short * 20], size * 20)
    peer = _words_a_second(lambda: [list(viterbi.parse([token.label for token in tokens])) for tokens in short], size)
    row(f"{len(short)} short sentences, gold tags, one core", f"{ours:,.0f} words/s")
    row("  NLTK's Viterbi parser", f"{peer:,.1f} words/s", f"{ours / peer:,.0f}x")

    words = [[token.word for token in tokens] for tokens in tests]
    size = sum(map(len, words))
    ours = _words_a_second(lambda: [parser.parse_tagged(parser.tag(sentence)) for sentence in words], size)
    row("all test sentences, with tagging, one core", f"{ours:,.0f} words/s")
    if find_spec("en_core_web_sm"):
        import spacy

        pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
        documents = [spacy.tokens.Doc(pipeline.vocab, sentence) for sentence in words]
        list(pipeline.pipe(documents[:50]))  # warm, as ours is
        peer = _words_a_second(lambda: list(pipeline.pipe(documents)), size)
        row("  spaCy's en_core_web_sm", f"{peer:,.0f} words/s", f"{ours / peer:.2f}x")
    with bench.raw.open() as corpus:
        (text := bench.work / "to-parse.txt").write_text("".join(corpus.readlines(1 << 20)))
    whole = measure("preptensor", "parse", "--parser", bench.output, "--input", text)
    row("preptensor parse, 1 MB of Wikipedia", f"{whole.seconds:.1f} s", f"{whole.gigabytes:.2f} GB")
