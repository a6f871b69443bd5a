"""`checkpoint.npz`: all that an unfinished run needs to go on. docs/format.md has the format."""

import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tfr_tutorial.errors import DamagedDataError, InputError

FILE_NAME = "checkpoint.npz"
FORMAT_VERSION = 1
AFRESH = "start again with --overwrite in place of --resume"


@dataclass(frozen=True)
class Checkpoint:
    """The variables of the model and its optimizer after `epoch` epochs of the run `settings`."""

    settings: dict[str, Any]
    epoch: int
    values: list[np.ndarray]


def save(checkpoint: Checkpoint, path: Path) -> None:
    """Replace `path` in one step, so that a kill leaves the old checkpoint or the new."""
    about = {"format_version": FORMAT_VERSION, "epoch": checkpoint.epoch, **checkpoint.settings}
    with _draft(path).open("wb") as file:
        np.savez(file, *checkpoint.values, about=json.dumps(about))
        file.flush()
        os.fsync(file.fileno())
    os.replace(_draft(path), path)


def load(path: Path) -> Checkpoint:
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} does not exist, so there is nothing to resume. "
            "Give the --out of an unfinished run, or leave out --resume."
        )
    content = io.BytesIO(path.read_bytes())
    try:
        with np.load(content, allow_pickle=False) as stored:
            about = json.loads(str(stored["about"]))
            if about.pop("format_version") <= FORMAT_VERSION:
                values = [stored[f"arr_{index}"] for index in range(len(stored) - 1)]
                return Checkpoint(about, int(about.pop("epoch")), values)
    except Exception:  # A damaged zip archive can raise nearly anything.
        raise DamagedDataError(f"{path} is damaged. Restore it from a copy, or {AFRESH}.") from None
    raise InputError(f"{path} was saved by a newer release. Upgrade tfr-tutorial.")


def check_same_run(checkpoint: Checkpoint, settings: dict[str, Any], path: Path) -> None:
    for name, value in settings.items():
        if (before := checkpoint.settings.get(name)) != value:
            raise InputError(
                f"{path} is from another run: its {name} was {before}, and is now {value}. "
                f"Repeat the first command with --resume added, or {AFRESH}."
            )


def remove(path: Path) -> None:
    for one in (path, _draft(path)):
        one.unlink(missing_ok=True)


def _draft(path: Path) -> Path:
    return path.with_name(f".unfinished-{path.name}")
