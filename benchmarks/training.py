"""`make bench-train`: our recipes beside the Keras example's, for seeds 0 to 2. It takes a while.

Every run is a new process, so that each pays for its own tracing, with the same oneDNN setting.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time

import tfr_tutorial as tt
from benchmarks.measuring import heading, row, verdict

SEEDS = range(3)
BASELINE = "the Keras example"
# Our arguments: (the accuracy to reach, the share of the baseline's time allowed).
TARGETS = {
    "cnn": (0.9925, 1 / 6),
    "cnn --full": (0.995, 1.25),
    "mlp": (0.982, None),
}


def keras_example(seed: int) -> dict[str, float]:
    """The recipe of keras.io's "Simple MNIST convnet", on our splits, fed from arrays in memory."""
    tt.setup(seed=seed)
    import keras
    from keras import layers

    train, validation, test = (
        (split.images.astype("float32") / 255, keras.utils.to_categorical(split.labels))
        for split in vars(tt.load_mnist()).values()
    )
    start = time.perf_counter()
    stack = [keras.Input((28, 28, 1))]
    for filters in (32, 64):
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D()]
    stack += [layers.Flatten(), layers.Dropout(0.5), layers.Dense(10, activation="softmax")]
    model = keras.Sequential(stack)
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
    model.fit(*train, batch_size=128, epochs=15, validation_data=validation, verbose=0)
    seconds = time.perf_counter() - start
    return {"train_seconds": seconds, "test_accuracy": model.evaluate(*test, verbose=0)[1]}


def run(name: str, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        ours = ["tfr_tutorial", "train", *name.split(), "--json", "--out", out, "--seed"]
        command = [
            sys.executable,
            "-m",
            *([__spec__.name] if name == BASELINE else ours),
            str(seed),
        ]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    outcome = f"{result['test_accuracy']:.2%} in {result['train_seconds']:.0f} s"
    print(f"seed {seed}, {name}: {outcome}", file=sys.stderr)
    return result


def main() -> None:
    rounds = [{name: run(name, seed) for name in (BASELINE, *TARGETS)} for seed in SEEDS]
    seconds = {n: statistics.median(one[n]["train_seconds"] for one in rounds) for n in rounds[0]}
    heading("Recipe", "Test accuracy", "Range", "Target", "Time", "Of the baseline's", "Target")
    for name, (least, longest) in ({BASELINE: (None, None)} | TARGETS).items():
        scores = [one[name]["test_accuracy"] for one in rounds]
        mean, share = statistics.mean(scores), seconds[name] / seconds[BASELINE]
        row(
            name if name == BASELINE else f"`train {name}`",
            f"{mean:.2%}",
            f"{min(scores):.2%} to {max(scores):.2%}",
            verdict(f"{least:.2%}", mean >= least) if least else "",
            f"{seconds[name]:.1f} s",
            f"{share:.3f}",
            verdict(f"{longest:.3g}", share <= longest) if longest else "",
        )


if __name__ == "__main__":
    print(json.dumps(keras_example(int(sys.argv[1])))) if sys.argv[1:] else main()
