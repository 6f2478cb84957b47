"""Scripts, style sheets and comments of several lines in raw text. `markup` removes those that keep to one line."""

import re

LONGEST = 24_000  # bytes; readers keep more than this around each share of a file

# A line end must follow the tag, so that prose about "the <script> tag" stays. No match runs past the next one's start.
_BLOCK = re.compile(
    rb"<(script|style)\b[^<>\n\r]{0,500}>[ \t]*+[\r\n](?:[^<]++|<(?!/?\1\b))*+</\1\s{0,9}>"
    rb"|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->",
    re.IGNORECASE,
)
_ONLY_LINE_ENDS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


def blank_scripts(text: bytes) -> bytes:
    """With spaces in their place, so that every offset and line number stays."""
    pieces, kept_from, position = [], 0, text.find(b"<")
    while position >= 0:
        block = _BLOCK.match(text, position)
        if block and len(block[0]) <= LONGEST and len(block[0].splitlines()) > 1:
            pieces += [text[kept_from:position], block[0].translate(_ONLY_LINE_ENDS)]
            kept_from = block.end()
        position = text.find(b"<", max(position + 1, kept_from))
    return b"".join([*pieces, text[kept_from:]])
