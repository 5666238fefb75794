"""Defines the `sorterd` program: its commands, and how errors reach the user."""

import contextlib
import importlib
import os
import sys

import click

from sorterd import __version__
from sorterd.cli import context
from sorterd.console import logs
from sorterd.console.terminal import short_path
from sorterd.errors import SorterdError
from sorterd.system.workers import collect_garbage_seldom, cores

_SECTIONS = {
    "Every day": ("status", "review", "find", "undo", "why", "groups", "sort", "pause", "resume"),
    "Setting up": ("demo", "init", "login", "service", "run", "completion", "doctor"),
    "Looking closer": ("classify", "text", "similar", "report", "backtest"),
    "Maintenance": ("train", "restore"),
    "The papers' experiments": ("evaluate", "extract-base"),
}
COMMANDS = tuple(name for names in _SECTIONS.values() for name in names)
"""Each is the function of that name in the module of that name, in the order of `--help`."""

_INTERRUPTED = 130


class _Commands(click.Group):
    """Imports each command when it is asked for, and turns errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        module = importlib.import_module(f"sorterd.cli.commands.{name}")
        command: click.Command = getattr(module, name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, names in _SECTIONS.items():
            commands = {name: each for name in names if (each := self.get_command(ctx, name))}
            with formatter.section(heading):
                formatter.write_dl(
                    [(n.ljust(width), c.get_short_help_str(80)) for n, c in commands.items()]
                )

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except SorterdError as error:
            context.complain(error)
            ctx.exit(error.exit_status)
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            thing = f"{short_path(os.fsdecode(error.filename))}: " if error.filename else ""
            context.complain(f"{thing}{error.strerror or error}.")
            ctx.exit(1)
        except MemoryError:
            context.complain("there is not enough memory.")
            ctx.exit(1)
        except KeyboardInterrupt:
            context.complain("interrupted. Nothing is lost: run it again to go on.")
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="sorterd %(version)s")
@context.config_options
def sorterd() -> None:
    """File documents and mail the way their owner would."""
    logs.set_up(service=False)


def main() -> None:
    """Set up the process, and run the command that its arguments name."""
    collect_garbage_seldom()
    # numpy and scipy each have a pool of BLAS threads, which spin for 0.1 s against each other.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Moving and indexing go on beside the arithmetic, and BLAS crawls if it must share a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max(1, cores() // 2)))
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115 - for the life of the process
        getattr(sys, name).reconfigure(errors="backslashreplace")
    try:
        sorterd(prog_name="sorterd")
    finally:
        with contextlib.suppress(OSError):  # It has been reported. Python would do so again.
            sys.stdout.close()
