"""The papers' own figures."""

SYSTEMS = ("word2vec", "glove", "als", "weighted")

# Tables 4 and 5 of the tensor paper, as F1 on CoNLL and on Stack Exchange.
TABLE_4 = {
    "word2vec": (0.1569, 0.2516),
    "glove": (0.1558, 0.2520),
    "als": (0.3355, 0.3049),
    "weighted": (0.3636, 0.2975),
}
TABLE_5 = {
    "left context": (0.1569, 0.2663),
    "preposition": (0.2680, 0.2877),
    "right context": (0.3137, 0.2726),
    "pair similarity": (0.3268, 0.2735),
    "triple similarity": (0.3268, 0.2725),
    "confusion": (0.3529, 0.2052),
}
DETECTION_F1 = (0.98, 0.96)
TABLE_3 = {"CoNLL": (3241, 0.047), "Stack Exchange": (15814, 0.382)}  # prepositions, and the share that is wrong

TABLE_6_TEST_INSTANCES = 1951
TABLE_7 = {"word2vec": 0.866, "glove": 0.858, "als": 0.883, "weighted": 0.892}
TABLE_8 = {
    "head vector": 0.843,
    "preposition vector": 0.871,
    "child vector": 0.880,
    "head-preposition similarity": 0.877,
    "head-child similarity": 0.885,
    "triple similarity": 0.873,
    "part of speech": 0.850,
    "distance": 0.872,
}
HEADS = {"verb heads": 0.897, "noun heads": 0.887}

COLLINS = {"precision": 0.857, "recall": 0.853}  # on section 23, trained on 40,000 sentences
