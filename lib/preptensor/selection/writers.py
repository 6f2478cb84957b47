"""Suggestions for a person, as JSON Lines, as M2, or applied to the text."""

import json
import re
from collections.abc import Callable

import numpy as np

from preptensor.selection.corrector import Suggestion, apply_suggestions
from preptensor.text.markup import strip_markup
from preptensor.text.tokens import find_spans, sentence_ranges
from preptensor.text.wrapping import unwrap

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a terminal would act on these


def _shown(name: str, data: bytes, suggestions: list[Suggestion]) -> bytes:
    lines = [
        f"{name}:{s.line}:{s.column}: {s.before[-40:].lstrip()}[{s.written} -> {s.suggestion}]{s.after[:40].rstrip()}"
        f"  ({s.confidence:.0%})"
        for s in suggestions
    ]
    return "".join(_CONTROL.sub(" ", line) + "\n" for line in lines).encode()


def _json_lines(name: str, data: bytes, suggestions: list[Suggestion]) -> bytes:
    return "".join(json.dumps({"file": name} | s._asdict(), ensure_ascii=False) + "\n" for s in suggestions).encode()


def _m2(name: str, data: bytes, suggestions: list[Suggestion]) -> bytes:
    stripped = strip_markup(unwrap(data))
    spans = find_spans(stripped.text, punctuation=True)
    starts = stripped.original(spans)[:, 0]
    edits = {int(np.searchsorted(starts, s.start, "right")) - 1: s.suggestion for s in suggestions}
    lines = []
    for first, last in sentence_ranges(spans):
        found = [f"{n - first} {n - first + 1}|||R:PREP|||{edits[n]}" for n in range(first, last) if n in edits]
        lines.append("S " + b" ".join(stripped.text[start:end] for start, end in spans[first:last].tolist()).decode())
        lines += [f"A {edit}|||REQUIRED|||-NONE-|||0" for edit in found or ["-1 -1|||noop|||-NONE-"]]
        lines.append("")
    return "".join(line + "\n" for line in lines).encode()


WRITERS: dict[str, Callable[[str, bytes, list[Suggestion]], bytes]] = {
    "show": _shown,
    "jsonl": _json_lines,
    "m2": _m2,
    "text": lambda name, data, suggestions: apply_suggestions(data, suggestions),
}
