"""One training run from start to finish: MNIST, to TFRecords, to a saved model."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tfr_tutorial import runtime
from tfr_tutorial.data.mnist import load_mnist
from tfr_tutorial.records.writer import write_records
from tfr_tutorial.training import storage


@dataclass(frozen=True)
class Result:
    model: str
    test_accuracy: float
    validation_accuracy: float
    train_seconds: float
    device: str


def train_on_mnist(
    network: str,
    out: Path | None,
    *,
    seed: int,
    overwrite: bool,
    on_step: Callable[[int, int], None],
    on_note: Callable[[str], None],
) -> Result:
    """Train `network` and save it in `out`. The test split is read once, at the very end."""
    if out is None:
        prefix = f"{network}-{time.strftime('%Y%m%d-%H%M%S')}-"
        out = Path(tempfile.mkdtemp(prefix=prefix, dir=runtime.work_folder("models")))
    target = out / storage.FILE_NAME
    storage.check_target(target, overwrite=overwrite)
    if out.exists() and not out.is_dir():
        raise FileExistsError(f"{out} is a file. Give a folder as --out.")
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()  # Find out now, not after training, if we cannot save.

    mnist = load_mnist()
    runtime.setup(seed=seed)
    from tfr_tutorial.training import recipes  # Imports Keras, so it follows the quiet setup.

    with tempfile.TemporaryDirectory(prefix="tfr-records-") as scratch:
        records = Path(scratch)
        on_note(f"Writing TFRecords, then training the {network} on the {runtime.device_name()}.")
        for name, split in vars(mnist).items():
            arrays = {"image": split.images, "label": split.labels}
            write_records(records / name, arrays, shards=4 if name == "train" else 1)
        started = time.perf_counter()
        model, validation_accuracy = recipes.fit(
            recipes.RECIPES[network],
            records,
            classes=10,
            seed=seed,
            on_step=on_step,
            on_note=on_note,
        )
        seconds = time.perf_counter() - started
        test_accuracy = recipes.accuracy(model, records / "test")
    card = storage.Card(class_names=[str(digit) for digit in range(10)])
    storage.save_model(model, card, target, overwrite=overwrite)
    return Result(str(target), test_accuracy, validation_accuracy, seconds, runtime.device_name())
