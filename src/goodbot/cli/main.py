"""The `goodbot` command."""

import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from goodbot import __version__
from goodbot.cli.options import DEFAULT_DATA, Data, NoBrowser, Port
from goodbot.errors import GoodbotError

COMMANDS = ("teach", "calibrate", "repair", "robot", "study", "export", "report", "replay", "run", "reproduce")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for name in COMMANDS:
    command = import_module(f"goodbot.cli.{name}").command
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name)(command)


@app.callback(invoke_without_command=True)
def home(
    context: typer.Context,
    data: Data = DEFAULT_DATA,
    port: Port = None,
    no_browser: NoBrowser = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Teach, calibrate and repair RL agents with human feedback. With no command, open the home page."""
    if version:
        print(f"goodbot {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from goodbot.api.home import serve_home

        serve_home(data, port, browser=not no_browser)


def main() -> None:
    """Run a command. Whatever the user can put right is one line and exit code 2."""
    for stop in (signal.SIGINT, signal.SIGTERM):  # A shell starts a background job with SIGINT ignored.
        signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, output to a file has an encoding with no λ.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.path.append("")  # As with `python -m`, a `module:Name` may be a file in the current folder.
    try:
        sys.exit(app(standalone_mode=False))
    except GoodbotError as error:
        message = str(error)
    except typer.TyperException as error:
        message = f"{error.format_message()} See --help."
    except typer.Abort:
        sys.exit(130)
    print(f"goodbot: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(2)
