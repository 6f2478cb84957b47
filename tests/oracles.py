"""Slow, obvious twins of the counting job. They share no code with it."""

from collections import Counter
from itertools import combinations

import duckdb
import numpy as np
import pandas as pd


def count_slowly(sentences, prepositions, window=3, min_count=5, max_vocab=None, ordered=False):
    sentences = [[token.lower() for token in sentence] for sentence in sentences]
    frequency = Counter(token for sentence in sentences for token in sentence if token not in prepositions)
    vocabulary = sorted(((w, n) for w, n in frequency.items() if n >= min_count), key=lambda x: (-x[1], x[0]))
    vocabulary = vocabulary[:max_vocab]
    ids = {word: number for number, (word, _) in enumerate(vocabulary)}
    triples = Counter()
    for sentence in sentences:
        words = [place for place, token in enumerate(sentence) if token in ids]
        places = [place for place, token in enumerate(sentence) if token in prepositions]
        near = {place + step for place in places for step in range(-window, window + 1)}
        found = [
            (sentence[p], i, j)
            for p in places
            for i, j in combinations([place for place in words if abs(place - p) <= window], 2)
            if not ordered or i < p < j
        ]
        found += [
            ("_none", i, j)
            for number, i in enumerate(words)
            for j in words[number + 1 : number + 1 + 2 * window]
            if j - i <= 2 * window and not (i in near and j in near)
        ]
        for name, i, j in found:
            pair = [ids[sentence[i]], ids[sentence[j]]]
            triples[(name, *(pair if ordered else sorted(pair)))] += 1
    return vocabulary, dict(triples)


def read_stored(folder):
    """The vocabulary as pandas reads it, and the triples as DuckDB does."""
    vocabulary = pd.read_parquet(f"{folder}/vocabulary.parquet")
    assert vocabulary["id"].tolist() == list(range(len(vocabulary)))
    query = "select preposition, word1, word2, count from read_parquet(?, hive_partitioning=true)"
    rows = duckdb.execute(query, [f"{folder}/triples/*/*.parquet"]).fetchall()
    triples = {row[:3]: row[3] for row in rows}
    assert len(triples) == len(rows)
    return list(zip(vocabulary["word"], vocabulary["count"], strict=True)), triples


def dense_tensor(counts):
    dense = np.zeros(counts.shape)
    for (name, i, j), count in read_stored(counts.path)[1].items():
        dense[i, j, counts.slice_names.index(name)] = count
    return dense if counts.ordered else dense + dense.transpose(1, 0, 2)
