"""The `tfr-tutorial` command: arguments and printing. The work happens elsewhere.

Each command imports what it needs when it runs, so that `--help` does not wait for TensorFlow.
"""

import dataclasses
import enum
import io
import json
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import Console
from rich.progress import Progress

from tfr_tutorial.errors import DamagedDataError, InputError
from tfr_tutorial.text import printable

app = typer.Typer(
    help="A course of notebooks on getting data into TensorFlow.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


class Network(enum.StrEnum):
    MLP = "mlp"
    CNN = "cnn"


@app.command()
def lab(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR] [-- JUPYTER_ARGS]",
            help="Where your copy of the lessons lives. Default: notebooks/ in a checkout, "
            "tfr-lessons/ elsewhere.",
        ),
    ] = None,
    copy_only: Annotated[
        bool, typer.Option("--copy-only", help="Copy the lessons, but do not start JupyterLab.")
    ] = False,
) -> None:
    """Open the course in JupyterLab. Your edited lessons are never replaced."""
    from tfr_tutorial.course.lab import open_lessons, prepare_lessons

    folder, copied = prepare_lessons(folder)
    print(f"The lessons are in {printable(folder)}" + (f" ({copied} copied)." if copied else "."))
    if not copy_only:
        open_lessons(folder, context.obj or [])


@app.command()
def doctor() -> None:
    """Check versions, devices and data, and say what to do about each problem."""
    from tfr_tutorial.course.doctor import examine

    problems = 0
    for finding in examine():
        problems += not finding.ok
        mark = "ok" if finding.ok else "PROBLEM"
        print(f"{mark:8}{finding.subject:13}{printable(finding.detail)}", flush=True)
    print(f"{problems} problem(s) to fix." if problems else "Ready. Start with: tfr-tutorial lab")
    raise typer.Exit(1 if problems else 0)


@app.command()
def train(
    network: Annotated[Network, typer.Argument(help="The network to train.")],
    out: Annotated[
        Path | None, typer.Option(help="Folder for model.keras. Default: a new one for each run.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seeds weights and order.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model in --out.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write MNIST as TFRecords, train from them, and save the model."""
    from tfr_tutorial.training.run import train_on_mnist

    console = Console(stderr=True, markup=False, highlight=False)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Training", total=None)
        result = train_on_mnist(
            network.value,
            out,
            seed=seed,
            overwrite=overwrite,
            on_step=lambda done, total: bar.update(task, completed=done, total=total),
            on_note=console.print,
        )
    if as_json:
        print(json.dumps(dataclasses.asdict(result)))
    else:
        print(f"Test accuracy: {result.test_accuracy:.2%}")
        print(f"Trained in {result.train_seconds:.0f} s on the {result.device}.")
        print(f"Saved as {printable(result.model)}")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A model.keras from train, or its folder.")],
    images: Annotated[list[str], typer.Argument(help="Pictures, each of one digit.")],
    as_json: JsonFlag = False,
) -> None:
    """Read the digit in each picture: any size, any colours, anywhere in the frame."""
    from tfr_tutorial.training import prediction

    found = prediction.predict(model, images)
    if as_json:
        print(json.dumps({"predictions": [dataclasses.asdict(one) for one in found]}))
    else:
        for one in found:
            print(f"{printable(one.path)}: {printable(one.label)} ({one.confidence:.1%})")


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Exit 0: fine. 1: damaged data. 2: a wrong call or unusable input."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for_jupyter: list[str] = []
    if arguments[:1] == ["lab"] and "--" in arguments:
        split = arguments.index("--")
        arguments, for_jupyter = arguments[:split], arguments[split + 1 :]
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="tfr-tutorial", obj=for_jupyter)
    except InputError as error:
        _fail(error, 1 if isinstance(error, DamagedDataError) else 2)
    except OSError as error:
        if error.filename is None:
            _fail(error, 2)
        _fail(f"{error.filename}: {error.strerror}. Check the path and its permissions.", 2)


def _fail(message: object, status: int) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
