"""Our attachment system: networks and boosted trees over vectors, corpus counts and labelled instances."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from preptensor.attachment import evidence
from preptensor.attachment.data import NO_TAG, Candidates, Instance, data_files, read_instances
from preptensor.attachment.features import Triples, one_hot
from preptensor.attachment.heads import make_instance, phrase_evidence, phrase_scores, ranked
from preptensor.counting.counts import Counts
from preptensor.errors import PreptensorError
from preptensor.learning.network import Network, Shape, train_network
from preptensor.learning.sources import Sources
from preptensor.learning.surroundings import surroundings_of
from preptensor.learning.tokens import Tokens
from preptensor.learning.trees import Trees, train_trees
from preptensor.model.model import Model
from preptensor.model.phrases import PhraseModel
from preptensor.settings import Training, resolve
from preptensor.storage.folder import Finished
from preptensor.storage.inputs import described
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.parts import FILES, StoredParts, write_parts
from preptensor.storage.paths import PathLike

# Chosen on the last tenth of Belinkov's training set, and on RRR's development set.
_VECTOR_SIZE, _RIVAL_SIZE, _TREE_VECTOR_SIZE = 128, 48, 12
_SHAPE = Shape(hidden=(256,), passes=3, batch=128, decay=0.02)
_NETWORKS = 3
_ROUNDS = 350
_UNTAGGED_SHARE = 0.05  # of instances lose their tags in training, since a user's heads have none
_FEWEST_INSTANCES = 10
_PHRASES = "phrases-"  # starts the names of a phrase model's parts


class Unlabelled(NamedTuple):
    """What needs no labels."""

    words: list[str]  # see Tokens
    stems: np.ndarray
    vectors: np.ndarray
    tables: list[np.ndarray]  # of the corpus, if there were counts
    phrase_model: PhraseModel | None = None


class Labelled(NamedTuple):
    tags: list[str]
    labels: list[np.ndarray]  # how often each key was the right head
    scaling: np.ndarray  # each number's mean, and the inverse of its spread
    trees: str


class Ensemble:
    def __init__(self, unlabelled: Unlabelled, labelled: Labelled, networks: list[Network]) -> None:
        self.unlabelled, self.labelled, self.networks = unlabelled, labelled, networks
        self.tokens, self._trees = Tokens(unlabelled.words), Trees(labelled.trees)

    def scores(self, candidates: Candidates) -> np.ndarray:
        features = _Features(candidates, self.tokens, self.unlabelled, self.labelled.tags)
        features.add_labels(evidence.label_evidence(features.keys, self.labelled.labels))
        rows = partial(features.for_networks, self.labelled.scaling)
        networks = np.mean([network.logits(rows, len(candidates))[:, 0] for network in self.networks], axis=0)
        return (networks + self._trees.logits(features.for_trees())) / 2


class Attacher:
    """Ranks the candidate heads of a prepositional phrase."""

    def __init__(self, source: PathLike) -> None:
        folder = Finished(source, "attacher")
        stored, self.manifest = StoredParts(folder), folder.manifest
        networks = [Network(stored.part(f"network{number}")) for number in range(_NETWORKS)]
        unlabelled = stored.record(Unlabelled)
        if f"{_PHRASES}u" in self.manifest["parts"]:
            unlabelled = unlabelled._replace(
                phrase_model=PhraseModel.of_parts(lambda name: stored.part(_PHRASES + name))
            )
        self._ensemble = Ensemble(unlabelled, stored.record(Labelled), networks)

    def attach(self, heads: Sequence[str], preposition: str, child: str) -> list[tuple[str, float]]:
        """Each head with its probability, best first. Heads are in sentence order; "saw/V" and "saw/N" say which."""
        instance = make_instance(heads, preposition, child)
        if preposition not in self._ensemble.tokens:
            raise PreptensorError(f"{preposition!r} is not in the attacher's vocabulary")
        return ranked(
            instance, self._ensemble.scores(Candidates([instance])) / 2
        )  # a head's odds and its rivals' overlap


class _Features:
    def __init__(self, candidates: Candidates, tokens: Tokens, unlabelled: Unlabelled, tags: list[str]) -> None:
        self._triples = triples = Triples(candidates, tokens, unlabelled.vectors, tags)
        self._prepositions = tokens.boundary + 1
        nearest = candidates.starts[candidates.owner] + candidates.sizes - 1
        # A head competes with the nearest one, and the nearest with the one before it.
        self._rival = np.where(candidates.distance > 1, nearest, nearest - (candidates.sizes > 1))
        self.keys = evidence.label_keys(triples, unlabelled.stems, self._rival)
        self._corpus = evidence.corpus_evidence(triples, unlabelled.tables, unlabelled.stems, tokens.boundary)
        if fitted := unlabelled.phrase_model:
            scores = phrase_scores(fitted, candidates)
            from_parses = [*phrase_evidence(fitted, candidates), scores, np.log(candidates.softmax(scores) + 1e-4)]
            self._corpus = np.column_stack([self._corpus, *from_parses])

    def add_labels(self, labelled: np.ndarray) -> None:
        triples, candidates = self._triples, self._triples.candidates
        verbs = np.cumsum(candidates.is_verb)
        following = np.minimum(np.arange(len(candidates)) + 1, len(candidates) - 1)
        children = [instance.child for instance in candidates.instances]
        shapes = [_word_shapes(candidates.heads), _word_shapes(children)[candidates.owner]]
        ranks = np.log1p([triples.head, triples.child]).T
        own = np.hstack([self._corpus, labelled, triples.similarities, ranks[:, :1], shapes[0]])
        layout = [
            candidates.is_verb,
            candidates.distance,
            candidates.place,
            candidates.highest(verbs) - verbs,  # verbs between the head and the preposition
            candidates.is_verb[following] & (candidates.distance > 1),
            candidates.is_verb[self._rival],
        ]
        self.numbers = np.hstack(
            [own, own - own[self._rival], own - candidates.highest(own), ranks[:, 1:], shapes[1], np.transpose(layout)],
            dtype=np.float32,
        )

    def for_trees(self) -> np.ndarray:
        triples = self._triples
        tokens = (triples.head, triples.preposition, triples.child, triples.head[self._rival])
        tags = np.transpose([triples.next_tag, triples.next_tag[self._rival], self._preposition_numbers()])
        return np.hstack(
            [tags, self.numbers, *(triples.vectors[ids, :_TREE_VECTOR_SIZE] for ids in tokens)], dtype="f4"
        )

    def for_networks(self, scaling: np.ndarray, rows: np.ndarray) -> np.ndarray:
        triples, rivals = self._triples, self._rival[rows]
        groups = triples.groups(rows)
        groups["preposition vector"] = one_hot(self._preposition_numbers()[rows], self._prepositions) * 3
        rival = [triples.vectors[triples.head[rivals], :_RIVAL_SIZE], triples.tags(rivals)]
        return np.hstack([*groups.values(), *rival, (self.numbers[rows] - scaling[0]) * scaling[1]])

    def _preposition_numbers(self) -> np.ndarray:
        return np.minimum(self._triples.preposition, self._prepositions - 1)


def _word_shapes(words: list[str]) -> np.ndarray:
    return np.array(
        [(w[0].isupper(), w[0].isdigit(), w.endswith("ing"), w.endswith("ed"), w[-1] == "s") for w in words]
    )


def prepare(model: Model, counts: Counts | None) -> Unlabelled:
    tokens = Tokens.of(counts or model)
    stems = tokens.stems()
    tables = evidence.corpus_tables(surroundings_of(counts, tokens), stems) if counts else []
    return Unlabelled(tokens.words, stems, tokens.vectors(model, _VECTOR_SIZE), tables, model.phrase_model)


def fit(instances: list[Instance], unlabelled: Unlabelled, seed: int) -> Ensemble:
    if len(instances) < _FEWEST_INSTANCES:
        raise PreptensorError(f"training needs at least {_FEWEST_INSTANCES} instances, not {len(instances)}")
    untagged = np.random.default_rng(seed).random(len(instances)) < _UNTAGGED_SHARE
    candidates = Candidates(
        [
            x._replace(next_tags=[NO_TAG] * len(x.heads)) if hide else x
            for x, hide in zip(instances, untagged, strict=True)
        ]
    )
    tags, labels = sorted(set(candidates.next_tags)), candidates.labels
    features = _Features(candidates, Tokens(unlabelled.words), unlabelled, tags)
    features.add_labels(evidence.held_out_label_evidence(features.keys, labels, candidates.owner))
    scaling = np.array([features.numbers.mean(axis=0), 1 / (features.numbers.std(axis=0) + 0.1)])
    trees = train_trees(features.for_trees(), labels, _ROUNDS, seed, num_leaves=48, feature_fraction=0.2)
    rows = partial(features.for_networks, scaling)
    networks = [train_network(rows, labels, 2, _SHAPE, (seed * _NETWORKS + n) % 2**31) for n in range(_NETWORKS)]
    return Ensemble(
        unlabelled, Labelled(tags, evidence.label_tables(features.keys, labels), scaling, trees.text), networks
    )


def train_attacher(
    model: Model | PathLike,
    train: PathLike,
    output: PathLike,
    counts: Counts | PathLike | None = None,
    config: Any = None,
    **options: Any,
) -> Attacher:
    """Train on the instances at `train`, and save all that the attacher needs in the folder `output`."""
    settings, sources = resolve(Training, config, **options), Sources.open(model, counts)
    recipe = Recipe("attacher", FILES, settings, sources.identity() | {"train": described(data_files(train))})

    def fill(claim: Claim) -> dict[str, Any]:
        instances = read_instances(train)
        fitted = fit(instances, prepare(*sources), settings.seed)
        parts = fitted.unlabelled._asdict() | fitted.labelled._asdict()
        if phrase_model := parts.pop("phrase_model"):
            parts |= {_PHRASES + name: part for name, part in phrase_model.parts().items()}
        parts |= {f"network{number}": network.layers for number, network in enumerate(fitted.networks)}
        return write_parts(claim, parts) | {"totals": {"instances": len(instances)}}

    produce(output, recipe, fill)
    return Attacher(output)
