"""One training run from start to finish: data, to TFRecords, to a saved model."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tfr_tutorial import runtime
from tfr_tutorial.training import storage


@dataclass(frozen=True)
class Result:
    model: str
    test_accuracy: float | None
    validation_accuracy: float
    train_seconds: float
    device: str


def train(
    network: str,
    data: Path | None,
    out: Path | None,
    *,
    seed: int,
    overwrite: bool,
    on_step: Callable[[int, int], None],
    on_note: Callable[[str], None],
) -> Result:
    """Train `network` on `data`, or else MNIST. The test split is scored once, at the very end."""
    if out is not None:
        storage.check_target(out / storage.FILE_NAME, overwrite=overwrite)
    runtime.setup(seed=seed)
    from tfr_tutorial.training import recipes, sources  # They import Keras, so after the setup.

    with tempfile.TemporaryDirectory(prefix="tfr-records-") as scratch:
        records = Path(scratch)
        on_note(f"Writing TFRecords, then training the {network} on the {runtime.device_name()}.")
        card = sources.prepare(data, records, seed)
        target = _writable(out or _new_folder(network)) / storage.FILE_NAME
        started = time.perf_counter()
        model, validation_accuracy = recipes.fit(
            recipes.RECIPES[network],
            records,
            classes=len(card.class_names),
            seed=seed,
            on_step=on_step,
            on_note=on_note,
        )
        seconds = time.perf_counter() - started
        test = records / "test"
        test_accuracy = recipes.accuracy(model, test) if test.exists() else None
    storage.save_model(model, card, target, overwrite=overwrite)
    return Result(str(target), test_accuracy, validation_accuracy, seconds, runtime.device_name())


def _new_folder(network: str) -> Path:
    prefix = f"{network}-{time.strftime('%Y%m%d-%H%M%S')}-"
    return Path(tempfile.mkdtemp(prefix=prefix, dir=runtime.work_folder("models")))


def _writable(out: Path) -> Path:
    """Find out before training, not after, if the model cannot be saved."""
    if out.exists() and not out.is_dir():
        raise FileExistsError(f"{out} is a file. Give a folder as --out.")
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()
    return out
