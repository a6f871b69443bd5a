"""How each network is trained from a folder of records. Chosen on the validation split."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from tfr_tutorial.pipelines.loader import load_dataset
from tfr_tutorial.records.manifest import read_manifest
from tfr_tutorial.training import models

SMALL_DATA, FEWEST_STEPS, MOST_EPOCHS = 10_000, 600, 40
EVALUATION_BATCH_SIZE = 500


@dataclass(frozen=True)
class Recipe:
    """AdamW, whose rate climbs for a tenth of the run and then falls along a cosine to zero."""

    build: Callable[[tuple[int, ...], int], keras.Model]
    epochs: int
    peak_rate: float
    batch_size: int = 128
    weight_decay: float = 0.05
    label_smoothing: float = 0.0
    shift: int = 0  # Training batches move by up to this many pixels each way.


RECIPES = {
    "mlp": Recipe(models.mlp, epochs=8, peak_rate=5e-3, label_smoothing=0.1),
    "cnn": Recipe(models.cnn, epochs=5, peak_rate=8e-3, shift=1),
}


def fit(
    recipe: Recipe,
    records: Path,
    *,
    classes: int,
    seed: int,
    on_step: Callable[[int, int], None],
    on_note: Callable[[str], None],
) -> tuple[keras.Model, float]:
    """Train on `records`/train. Returns the model and its accuracy on `records`/validation."""
    recipe = _scaled_to(read_manifest(records / "train").records, recipe)
    train = load_dataset(records / "train", batch_size=recipe.batch_size, shuffle=True, seed=seed)
    steps = len(train) * recipe.epochs
    model = recipe.build(tuple(train.element_spec["image"].shape[1:]), classes)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 10, warmup_target=recipe.peak_rate, warmup_steps=steps // 10
    )
    model.compile(
        keras.optimizers.AdamW(schedule, weight_decay=recipe.weight_decay),
        keras.losses.CategoricalCrossentropy(True, label_smoothing=recipe.label_smoothing),
        metrics=["accuracy"],
    )

    def end_of_epoch(epoch: int, logs: dict[str, float]) -> None:
        on_note(
            f"Epoch {epoch + 1}/{recipe.epochs}: validation accuracy {logs['val_accuracy']:.2%}"
        )

    def end_of_batch(batch: int, logs: Any) -> None:
        on_step(int(model.optimizer.iterations), steps)

    history = model.fit(
        _as_pairs(train, classes, recipe.shift),
        validation_data=_as_pairs(_in_order(records / "validation"), classes),
        epochs=recipe.epochs,
        shuffle=False,
        verbose=0,
        callbacks=[
            keras.callbacks.LambdaCallback(
                on_epoch_end=end_of_epoch, on_train_batch_end=end_of_batch
            )
        ],
    )
    return model, float(history.history["val_accuracy"][-1])


def _scaled_to(count: int, recipe: Recipe) -> Recipe:
    """A small data set gets smaller batches and more epochs, or it would see only a few steps."""
    if count >= SMALL_DATA:
        return recipe
    epochs = min(MOST_EPOCHS, max(recipe.epochs, FEWEST_STEPS * 32 // count))
    return replace(recipe, batch_size=32, peak_rate=recipe.peak_rate / 3, epochs=epochs)


def accuracy(model: keras.Model, folder: Path) -> float:
    """The share of the records in `folder` that `model` labels correctly."""
    right = total = 0
    for batch in _in_order(folder).as_numpy_iterator():
        right += int((model.predict_on_batch(batch["image"]).argmax(1) == batch["label"]).sum())
        total += len(batch["label"])
    return right / total


def _in_order(folder: Path) -> tf.data.Dataset:
    return load_dataset(folder, batch_size=EVALUATION_BATCH_SIZE)


def _as_pairs(batches: tf.data.Dataset, classes: int, shift: int = 0) -> tf.data.Dataset:
    @tf.autograph.experimental.do_not_convert
    def as_pair(batch: dict[str, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        images = batch["image"]
        if shift:
            padded = tf.pad(images, [[0, 0], [shift, shift], [shift, shift], [0, 0]])
            images = tf.ensure_shape(tf.image.random_crop(padded, tf.shape(images)), images.shape)
        return images, tf.one_hot(batch["label"], classes)

    return batches.map(as_pair).prefetch(2)
