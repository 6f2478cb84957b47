"""Builds the argument parser from the table of commands and from their settings."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from msgspec import inspect

from preptensor.settings import Settings, read_config

Argument = tuple[str, dict[str, Any]]


class Command(NamedTuple):
    name: str  # "evaluate parser" is a subcommand of "evaluate"
    help: str
    run: Callable[..., None]  # gets the arguments, and those settings that were given, as keywords
    arguments: list[Argument]
    settings: type[Settings] | None = None


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"preptensor: error: {message} (see {self.prog} --help)\n")


class _CheckConfig(argparse.Action):
    """For a command that has no settings of its own."""

    def __call__(self, parser: Any, namespace: Any, value: Any, option: Any = None) -> None:
        read_config(value)


class _Version(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, value: Any, option: Any = None) -> None:
        from importlib.metadata import version

        print(version("preptensor"))
        parser.exit()


def build_parser(commands: list[Command]) -> argparse.ArgumentParser:
    parser = _Parser("preptensor", description="Preposition vectors from word-word-preposition tensors.")
    parser.add_argument("--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version")
    groups = {"": parser.add_subparsers(metavar="COMMAND", required=True)}
    for command in commands:
        group, _, name = command.name.rpartition(" ")
        if group not in groups:
            members = [other.name.split()[-1] for other in commands if other.name.startswith(f"{group} ")]
            outer = groups[""].add_parser(group, help=", ".join(members))
            groups[group] = outer.add_subparsers(metavar="TASK", required=True)
        inner = groups[group].add_parser(name, help=command.help, description=command.help, allow_abbrev=False)
        inner.set_defaults(run=command.run)
        for flag, details in command.arguments:
            inner.add_argument(flag, **details)
        if command.settings:
            _add_settings(inner, command.settings)
        unused: dict[str, Any] = {} if command.settings else {"action": _CheckConfig, "default": argparse.SUPPRESS}
        inner.add_argument("--config", metavar="FILE", help="settings in TOML; options override them", **unused)
    return parser


def _add_settings(parser: argparse.ArgumentParser, settings: type[Settings]) -> None:
    described: Any = inspect.type_info(settings)
    for field in described.fields:
        text = field.type.extra_json_schema["description"]
        details: dict[str, Any]
        if isinstance(field.default, bool):
            details = {"action": argparse.BooleanOptionalAction}
        elif isinstance(field.type.type, inspect.LiteralType):
            details = {"choices": field.type.type.values}
        else:
            kind = type(field.default)
            details = {"type": kind, "metavar": {int: "N", float: "X", str: "NAME"}[kind]}
        text += "" if field.default is False else f" (default: {field.default})"
        parser.add_argument(f"--{field.name.replace('_', '-')}", default=argparse.SUPPRESS, help=text, **details)
