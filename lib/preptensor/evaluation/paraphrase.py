"""Paraphrasing phrasal verbs: the paper's phrases to read, and WordNet's to measure."""

from collections.abc import Callable
from typing import Any

import numpy as np

from preptensor.errors import PreptensorError, UnknownWordError
from preptensor.evaluation.report import Findings, Report, table, write_report
from preptensor.evaluation.wordnet import is_development, read_phrasal_verbs
from preptensor.model.model import Model, as_model
from preptensor.model.paraphrase import Paraphraser, Phrase
from preptensor.storage.files import PathLike, list_inputs
from preptensor.storage.folder import Folder

# Tables 2, 9 and 10: each phrase, and the paper's answer from the weighted tensor and the Hadamard product.
_PAPER = """sparked off prompted, involved in included, accuse of convicted, approved of issued, stuck with stalled,
    derived from generated, resign from retire, attached to subordinate, passed down delivered, adjust to adapt,
    regarded as perceived, differ from vary, treated as regarded, conform to comply, correspond to correlate,
    replied to answered, blend in mix, switched over transferred, carried on kept, switched on tapped,
    carried in created, handed in passed, kicked in intercepted, locked in placed, put in place, smashed in crashing,
    handed over tried, blocked off intercepted, scraped off ripped, shook off shattered, split off broken,
    tailed off masked, wiped off knocked, slapped down stabbed, fit in conform, brought in received, invest in market,
    convinced of revealed, dreamed of wants, despair of recall, pray for hope, prepared for sponsored,
    dealt with experimented, emerged from occurred, made from produced, distract from weaken, recover from retrieve,
    knocked over blown, fell down surrendered, leave behind fall, come into go, asked for requested, fight for battle,
    fight against battle, acted as disguised, stripped off lowered, melt down overcome, looked at corresponded,
    lived in located, asking about requests"""
PAPER_PHRASES = dict(item.strip().rsplit(" ", 1) for item in _PAPER.split(","))

Item = tuple[Phrase, list[int]]


def evaluate_paraphrase(model: Model | PathLike, wordnet: PathLike, output: PathLike) -> Report:
    loaded, (synsets,) = as_model(model), list_inputs(Folder(wordnet) / "data.verb")
    inputs = {"model": loaded.identity, "wordnet": synsets._asdict()}
    return write_report(output, {"task": "paraphrase"}, inputs, lambda _: _findings(loaded, synsets.path))


def _findings(model: Model, wordnet: str) -> Findings:
    paraphraser, phrasal_verbs = model.paraphraser, read_phrasal_verbs(wordnet)
    halves = known_items(model, phrasal_verbs)
    if not all(halves.values()):
        raise PreptensorError(f"{model.path} knows too few of the phrasal verbs in {wordnet} to be measured")
    ways = paraphraser.compositions | paraphraser.without_preposition
    ranks = {
        name: {half: synonym_ranks(paraphraser, way, items) for half, items in halves.items()}
        for name, way in ways.items()
    }
    scores = {name: {half: _measures(found) for half, found in by_half.items()} for name, by_half in ranks.items()}
    chosen, ignoring = (
        max(names, key=lambda name: scores[name]["development"]["mrr"])
        for names in (paraphraser.compositions, paraphraser.without_preposition)
    )
    reciprocal = 1 / ranks[chosen]["test"]
    metrics = scores[chosen]["test"] | {
        "standard_error": float(reciprocal.std() / np.sqrt(len(reciprocal))),
        "composition": chosen,
        "ignoring_preposition": scores[ignoring]["test"],
        "compositions": scores,
        "phrases": {half: len(items) for half, items in halves.items()} | {"in_wordnet": len(phrasal_verbs)},
    }
    rows = [
        [name + " *" * (name in (chosen, ignoring)), *(value for half in score.values() for value in half.values())]
        for name, score in scores.items()
    ]
    title = (
        f"WordNet's phrasal verbs: {len(halves['development'])} for development and {len(halves['test'])} for the "
        f"test, of {len(phrasal_verbs)}; the rest have unknown words.\n* best of its kind on the development half"
    )
    header = ["composition", "dev MRR", "dev hits@10", "test MRR", "test hits@10"]
    return Findings(metrics, [table(title, header, rows), _paper_table(model)])


def known_items(model: Model, phrasal_verbs: dict[tuple[str, str], set[str]]) -> dict[str, list[Item]]:
    numbers = model.paraphraser.verbs.numbers
    halves: dict[str, list[Item]] = {"development": [], "test": []}
    for (verb, preposition), synonyms in phrasal_verbs.items():
        answers = [numbers[word] for word in synonyms if word in numbers and word in model]
        if answers and verb in numbers and verb in model and preposition in model and verb not in model.prepositions:
            phrase = Phrase(model.words.index(verb), [numbers[verb]], "VB", preposition)
            halves["development" if is_development(verb) else "test"].append((phrase, answers))
    return halves


def synonym_ranks(paraphraser: Paraphraser, way: Callable[[Phrase], np.ndarray], items: list[Item]) -> np.ndarray:
    """The rank of each phrase's best-placed synonym. A tie counts against it."""
    scored = ((paraphraser.scores(phrase, way), answers) for phrase, answers in items)
    return np.array([np.count_nonzero(scores >= scores[answers].max()) for scores, answers in scored])


def _measures(ranks: np.ndarray) -> dict[str, Any]:
    return {"mrr": float(np.mean(1 / ranks)), "hits_at_10": float(np.mean(ranks <= 10))}


def first_answer(model: Model, phrase: str, composition: str) -> str | None:
    try:
        return next((word for word, _ in model.paraphrase(phrase, 1, composition)), None)
    except UnknownWordError:
        return None


def _paper_table(model: Model) -> str:
    names = list(model.paraphraser.compositions)
    rows = [
        [phrase, *(first_answer(model, phrase, name) for name in names), paper]
        for phrase, paper in PAPER_PHRASES.items()
    ]
    return table("The paper's phrases (Tables 2, 9 and 10)", ["phrase", *names, "the paper"], rows)
