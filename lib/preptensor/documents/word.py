"""The text of a Word document, a paragraph on each line."""

import io
import zipfile

from preptensor.errors import PreptensorError

_LARGEST_PART = 256 << 20
# Tracked insertions and links are inside other elements. Deleted text has a tag of its own, and so stays out.
_OWN_TEXT = (
    ".//*[self::w:t or self::w:br or self::w:tab[parent::w:r] or self::w:noBreakHyphen][count(ancestor::w:p)={}]"
)
_NOT_A_COPY = "[not(ancestor::*[local-name()='Fallback'])]"  # a text box is stored twice


def word_text(data: bytes, name: str) -> bytes:
    import docx

    try:
        sizes = [part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()]
        body = docx.Document(io.BytesIO(data)).element.body if max(sizes) <= _LARGEST_PART else None
    except Exception:  # the zip, XML and document readers each have their own
        raise PreptensorError(f"{name} is not a Word (.docx) document, or is damaged or has a password") from None
    if body is None:
        raise PreptensorError(f"{name} unpacks to over {_LARGEST_PART >> 20} MiB")
    lines = []
    for paragraph in body.xpath(f".//w:p{_NOT_A_COPY}"):
        parts = paragraph.xpath(_OWN_TEXT.format(len(paragraph.xpath("ancestor-or-self::w:p"))))
        lines.append("".join(map(str, parts)).replace("\n", " ").replace("\r", " ") + "\n")
    return "".join(lines).encode()
