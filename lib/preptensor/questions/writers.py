"""An answer as text for a terminal, as CSV, or as JSON. The corpus's words stay text in each."""

import csv
import io
import json
import re
import shutil
from typing import Any

from preptensor.questions.answer import Answer, Section

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = tuple("=+-@\t\r")
_LABELS = {"log_dice": "logDice", "g2": "G²", "likely_unseen": "likely, never seen", "seen": ""}
_NARROWEST_SIDE = 30


def label(column: str) -> str:
    return _LABELS.get(column, column.replace("_", " "))


def cell(column: str, value: Any) -> str:
    """A value as a person reads it."""
    if column == "seen":
        return "" if value else "never seen"
    if value is None:
        return ""
    if column == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if column.endswith("share"):
        return f"{value:.1%}"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"
    return _CONTROL.sub("\ufffd", ", ".join(value) if isinstance(value, list) else value)


def shown_columns(answer: Answer, section: Section) -> list[str]:
    wanted = (column for column in answer.columns if column not in section.implied)
    return [column for column in wanted if any(cell(column, row[column]) for row in section.rows)]


def is_numeric(section: Section, column: str) -> bool:
    return any(type(row[column]) in (int, float) for row in section.rows)


def as_text(answer: Answer) -> str:
    lines = [cell("", line) for line in answer.title.split("\n")]
    for section in answer.sections:
        lines += ["", *filter(None, [cell("", section.heading)])]
        if section.rows:
            lines += _aligned_lines(section) if "left" in answer.columns else _table(answer, section)
        else:
            lines.append("  none")
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _table(answer: Answer, section: Section) -> list[str]:
    from tabulate import tabulate

    columns = shown_columns(answer, section)
    cells = [[cell(column, row[column]) for column in columns] for row in section.rows]
    sides = ["right" if is_numeric(section, column) else "left" for column in columns]
    table = tabulate(cells, list(map(label, columns)), "plain", disable_numparse=True, colalign=sides)
    return [f"  {line}" for line in table.split("\n")]


def _aligned_lines(section: Section) -> list[str]:
    """Each preposition stands under the last. Files lose the folder that they share."""
    from tabulate import tabulate

    rows = [{column: cell(column, value) for column, value in row.items()} for row in section.rows]
    shared = len(_shared_folder([row["file"] for row in rows]))
    fixed = max(len(row["preposition"]) + len(row["file"]) - shared for row in rows) + 6
    side = max(_NARROWEST_SIDE, (shutil.get_terminal_size((160, 0)).columns - fixed) // 2)
    cells = [
        [
            row["left"] if len(row["left"]) <= side else "…" + row["left"][1 - side :],
            row["preposition"],
            row["right"] if len(row["right"]) <= side else row["right"][: side - 1] + "…",
            row["file"][shared:],
        ]
        for row in rows
    ]
    return tabulate(cells, tablefmt="plain", disable_numparse=True, colalign=["right", *["left"] * 3]).split("\n")


def _shared_folder(files: list[str]) -> str:
    folder = files[0][: files[0].rfind("/") + 1]
    while not all(file.startswith(folder) for file in files):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folder


def as_csv(answer: Answer) -> str:
    def field(value: Any) -> Any:
        value = ", ".join(value) if isinstance(value, list) else value
        is_formula = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([answer.columns, *(map(field, row.values()) for row in answer.rows)])
    return text.getvalue()


def as_json(answer: Answer) -> str:
    return json.dumps(answer.facts | {"rows": answer.rows}, ensure_ascii=False, indent=1) + "\n"


WRITERS = {"table": as_text, "csv": as_csv, "json": as_json}
