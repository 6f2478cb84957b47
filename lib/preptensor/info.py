"""A description of any output folder, for a person."""

from typing import Any

from preptensor.storage.folder import Finished
from preptensor.storage.manifest import revision_note
from preptensor.storage.paths import PathLike

_LISTED = 6


def describe(path: PathLike) -> str:
    folder = Finished(path)
    folder.check_whole()
    manifest = folder.manifest
    size = sum(manifest["files"].values())
    lines = [f"{manifest['kind']} in {folder.path} ({size / 1e6:,.1f} MB, format {manifest['format_version']})"]
    if note := revision_note(manifest):
        lines.append(f"It was {note}. It still opens; make it again for today's results.")
    lines += _section("settings", manifest["settings"])
    inputs = manifest["inputs"]
    lines += _section("inputs", inputs if isinstance(inputs, dict) else {"files": inputs})
    lines += summary(manifest)
    if "slices" in manifest:
        largest = sorted(manifest["slices"].items(), key=lambda item: -item[1]["entries"])[:_LISTED]
        lines += _section("entries of the largest slices", {name: part["entries"] for name, part in largest})
    return "\n".join(lines)


def summary(manifest: dict[str, Any]) -> list[str]:
    """What a job reports when it ends."""
    lines = _section("totals", manifest.get("totals", {}))
    if history := manifest.get("history"):
        seconds = sum(step["seconds"] for step in history)
        lines += _section("fitting", {"iterations": len(history)} | history[-1] | {"seconds": seconds})
    if manifest.get("skipped"):
        from preptensor.corpus.records import skipped_lines

        lines += skipped_lines(manifest["skipped"])[:_LISTED]
        if len(manifest["skipped"]) > _LISTED:
            lines.append(f"manifest.json lists the skipped records of all {len(manifest['skipped']):,} files.")
    return lines


def _section(title: str, values: dict[str, Any]) -> list[str]:
    rows = [f"  {name.replace('_', ' ').strip():<18} {_show(value)}" for name, value in values.items()]
    return [title, *rows] if rows else []


def _show(value: Any) -> str:
    if isinstance(value, dict):
        return value.get("path", str(value))
    if isinstance(value, list):
        more = f" and {len(value) - _LISTED:,} more" if len(value) > _LISTED else ""
        return ", ".join(map(_show, value[:_LISTED])) + more
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}" if isinstance(value, float) else str(value)
