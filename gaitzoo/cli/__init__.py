"""The command line. Each command imports only what it needs."""

import gc
import sys
import warnings
from typing import Annotated

import typer
from typer import Option

import gaitzoo
from gaitzoo.cli import browsing, measuring, models, people, poses, predicting
from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.termination import exit_on_sigterm

app = typer.Typer(
    help="Tell kinds of gait, and people, apart from silhouettes, video, skeletons and sound.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

app.command()(models.train)
app.command()(models.compare)
app.command()(models.evaluate)
app.command()(predicting.predict)
app.command()(people.enroll)
app.command()(people.identify)
app.command()(measuring.measure)
app.command()(poses.poses)
app.command()(models.fuse)
app.command()(models.export)
app.command()(browsing.inspect)
app.command()(browsing.demo)
app.command("list")(browsing.list_)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gaitzoo {gaitzoo.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Typer takes the options that stand before a command from this signature."""


def main() -> None:
    """Run a command. What a user can mend is shown without a traceback."""
    warnings.simplefilter("ignore", FutureWarning)  # between libraries: nothing a user can act on
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with exit_on_sigterm():
            app()
    except (GaitzooError, OSError) as error:
        console.quiet = False
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
    finally:
        if "triton" in sys.modules:  # it lists whatever `importing` froze as leaked, at length
            gc.unfreeze()
