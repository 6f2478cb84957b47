"""The kinds of relation that are found in parses, and their names in COUNTS."""

# A row is (kind, head, preposition, child), as tokens or -1. The kinds of triple:
PHRASE, SUBJECT, OBJECT, ADJECTIVE, COMPOUND, ADVERB, POSSESSOR, AND, COMPLEMENT, DETERMINER = range(10)
RELATIONS = (
    "_subject",
    "_object",
    "_adjective",
    "_compound",
    "_adverb",
    "_possessor",
    "_and",
    "_complement",
    "_determiner",
)

# The kinds that note a word in a role, as the head: once alone, and once with each preposition that it has there.
AS_VERB, AS_TRANSITIVE, AS_NOUN, AS_VERBS_CHILD, AS_NOUNS_CHILD = range(10, 15)
ROLES = ("verb", "transitive", "noun", "verbs-child", "nouns-child")
