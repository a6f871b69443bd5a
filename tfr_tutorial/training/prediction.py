"""Asking a saved model about picture files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from tfr_tutorial.data.normalise import load_digit
from tfr_tutorial.training.storage import load_model

BATCH_SIZE = 256


@dataclass(frozen=True)
class Prediction:
    path: str
    label: str
    confidence: float


def predict(model_path: Path, pictures: list[str]) -> list[Prediction]:
    """The likeliest class of each picture, in the order given."""
    model, card = load_model(model_path)
    digits = np.stack([load_digit(path) for path in pictures]).astype(np.float32)
    logits = model.predict(digits, batch_size=BATCH_SIZE, verbose=0)
    return [
        Prediction(path, card.class_names[row.argmax()], float(row.max()))
        for path, row in zip(pictures, softmax(logits, axis=1))
    ]
