"""Which format a corpus's file has, by its first bytes and its name."""

import codecs
import re
from enum import Enum

from preptensor.errors import PreptensorError
from preptensor.storage.compression import extension_of
from preptensor.storage.filetypes import refuse_foreign
from preptensor.text.markup import BLOCK_TAGS, INLINE_TAGS


class Format(Enum):
    TEXT = "text"
    JSON_LINES = "JSON Lines"
    DOCUMENTS = "WikiExtractor documents"
    WIKIPEDIA = "Wikipedia XML"
    PARQUET = "Parquet"
    CSV = "CSV or TSV"
    WET = "WET"
    HTML = "HTML"


# These can only be read from their start.
UNDIVIDED = {".csv": Format.CSV, ".tsv": Format.CSV, ".wet": Format.WET}
UNDIVIDED |= dict.fromkeys([".html", ".htm", ".xhtml"], Format.HTML)

_PROLOGUE = rb"(?:<\?xml[^>]*>\s*|(?><!--.*?-->)\s*)*"
_BY_START = {
    rb"WARC/\d": Format.WET,
    _PROLOGUE + rb"<mediawiki": Format.WIKIPEDIA,
    _PROLOGUE + rb"(?i:<!doctype\s+html|<(html|head|body)[\s>])": Format.HTML,
    rb"<doc[ >]": Format.DOCUMENTS,  # WikiExtractor's files have no extension
    rb'\{\s*"': Format.JSON_LINES,
}
_NOT_PROSE = {
    rb'\[\s*(\{\s*"|"[^\n]*"\s*[,\]]|\[\s*["\d]|\]\s*$)': "a JSON array; save it as JSON Lines, an object on each line",
    rb"<\?xml|<!DOCTYPE|<[\w:]+\s[^>]*xmlns": "XML, but not a Wikipedia dump or HTML; export its text first",
    rb"(%[^\n]*\n\s*)*\\(documentclass|begin\{document)": "LaTeX source; export its text first",
    rb"(#[^\n]*\n)*1(-\d+)?(\t[^\t\n]+){9}\r?\n": "CoNLL-U; export its text first",
    rb"\(\s*(ROOT|TOP|S1)?\s*\((S|NP)\S*\s+\(": "a Penn-style treebank, not text",
    rb"\d{3,}:\d+:\S[^\n]*\n\d{3,}:\d+:": "the index of a Wikipedia dump, not the dump",
    rb"WEBVTT|1\r?\n[\d:,]+ --> ": "a file of subtitles; export its text first",
    rb"-- (MySQL|MariaDB|PostgreSQL) ": "an SQL dump; export its text first",
}
_TAGS_IN_TEXT = BLOCK_TAGS | INLINE_TAGS | {"unk", "script", "style"}
# A root has attributes, or no text after it, or its own closing tag. "<Ann> hello" starts a chat log.
_ELEMENT = re.compile(rb"<([\w:]+)(?:(?:\s[^<>]*=[^<>]*>|>[ \t]*[\r\n]|>\s*<[A-Za-z!]).*</\w|>.*</\1>)", re.DOTALL)


def recognize(path: str, head: bytes) -> Format:
    """Fails, with the format's name, for a file that holds no prose that we can read."""
    extension, start = extension_of(path), head.removeprefix(codecs.BOM_UTF8).lstrip()
    if extension == ".parquet" or head.startswith(b"PAR1\x15"):
        return Format.PARQUET
    refuse_foreign(head, path)
    if extension in UNDIVIDED:
        return UNDIVIDED[extension]
    for pattern, found in _BY_START.items():
        if re.match(pattern, start, re.DOTALL):
            return found
    for pattern, description in _NOT_PROSE.items():
        if re.match(pattern, start):
            raise PreptensorError(f"{path} is {description}")
    if extension in (".json", ".jsonl", ".ndjson"):
        return Format.JSON_LINES
    element = _ELEMENT.match(start)
    if extension == ".xml" or (element and element[1].decode().lower() not in _TAGS_IN_TEXT):
        raise PreptensorError(f"{path} is XML, but not a Wikipedia dump or HTML; export its text first")
    return Format.TEXT
