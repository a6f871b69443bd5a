"""The two networks, in plain Keras 3. Both take pixels from 0 to 255 and give logits.

The scaling is a layer, so it is saved with the model and cannot be forgotten at prediction time.
"""

import keras
from keras import layers


def mlp(image_shape: tuple[int, ...], classes: int) -> keras.Model:
    """Two hidden layers: lesson 08's Keras network."""
    return keras.Sequential(
        [
            keras.Input(image_shape),
            layers.Rescaling(1 / 255),
            layers.Flatten(),
            layers.Dense(256, activation="relu"),
            layers.Dropout(0.1),
            layers.Dense(256, activation="relu"),
            layers.Dense(classes, dtype="float32"),
        ],
        name="mlp",
    )


def cnn(image_shape: tuple[int, ...], classes: int) -> keras.Model:
    """Two rounds of convolution and pooling, then one hidden layer: lesson 09's network."""
    return keras.Sequential(
        [
            keras.Input(image_shape),
            layers.Rescaling(1 / 255),
            layers.Conv2D(16, 5, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(32, 5, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(128, activation="relu"),
            layers.Dropout(0.2),
            layers.Dense(classes, dtype="float32"),
        ],
        name="cnn",
    )
