"""`manifest.json`: what a written folder holds. docs/format.md describes the format."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tfr_tutorial.errors import DamagedDataError, InputError

FILE_NAME = "manifest.json"
FORMAT_VERSION = 1
COMPRESSIONS = ("NONE", "GZIP", "ZLIB")
ENCODINGS = ("int64_list", "float_list", "bytes_list", "raw", "image")
SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Feature:
    """One record's value: its TensorFlow dtype, its shape, and how an `Example` holds it.

    Only an encoded image may have None in its shape, for a height or a width that varies.
    """

    dtype: str
    shape: tuple[Any, ...]
    encoding: str


@dataclass(frozen=True)
class Shard:
    """One file, with the number of its records and its size in bytes."""

    file: str
    records: int
    size: int


@dataclass(frozen=True)
class Manifest:
    compression: str
    features: dict[str, Feature]
    shards: list[Shard]
    class_names: list[str] | None = None

    @property
    def records(self) -> int:
        return sum(shard.records for shard in self.shards)

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"


def read_manifest(folder: Path) -> Manifest:
    """The manifest of `folder`. It does not look at the shards; `check_shards` does."""
    path = folder / FILE_NAME
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is not a folder. Give one that write_records wrote.")
    if not path.is_file() and (folder / SPLITS[0] / FILE_NAME).is_file():
        raise InputError(f"{folder} holds splits. Give one of them, such as {folder / SPLITS[0]}.")
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} is missing, so neither write_records nor convert finished writing here. "
            "Write it again, or read other people's files with tf.data.TFRecordDataset."
        )
    try:
        fields = json.loads(path.read_bytes())
        version = fields["format_version"]
        if version <= FORMAT_VERSION:
            return _parse(fields)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DamagedDataError(
            f"{path} is damaged, or is another program's file. "
            "Restore it from a copy, or write the records to a new folder."
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
        "Upgrade tfr-tutorial."
    )


def _parse(fields: dict[str, Any]) -> Manifest:
    features = {
        name: Feature(entry["dtype"], tuple(entry["shape"]), entry["encoding"])
        for name, entry in fields["features"].items()
    }
    shards = [Shard(entry["file"], entry["records"], entry["size"]) for entry in fields["shards"]]
    counts = [n for shard in shards for n in (shard.records, shard.size)]
    images = [f for f in features.values() if f.encoding == "image"]
    counts += [n for f in features.values() for n in f.shape if n is not None or f not in images]
    names = fields.get("class_names")
    manifest = Manifest(fields["compression"], features, shards, names)
    if not (
        manifest.compression in COMPRESSIONS
        and features
        and all(isinstance(f.dtype, str) and f.encoding in ENCODINGS for f in features.values())
        and all(type(n) is int and n >= 0 for n in counts)
        and all(len(image.shape) == 3 and image.shape[2] in (1, 3) for image in images)
        and (names is None or (isinstance(names, list) and all(isinstance(n, str) for n in names)))
        and manifest.records > 0
        # Overwriting deletes the listed files, so a name must not reach outside the folder.
        and all(Path(shard.file).name == shard.file for shard in shards)
        # Each name says which of how many it is, so a dropped entry shows.
        and all(s.file.endswith(shard_suffix(i, len(shards))) for i, s in enumerate(shards))
    ):
        raise ValueError
    return manifest


def shard_suffix(index: int, count: int) -> str:
    return f"-{index:05d}-of-{count:05d}"


def check_shards(folder: Path, manifest: Manifest) -> None:
    """Refuse a missing or resized shard. TensorFlow would read some cut files without a word."""
    for shard in manifest.shards:
        path = folder / shard.file
        if not path.is_file():
            cause = "is missing"
        elif (size := path.stat().st_size) != shard.size:
            cause = f"has {size:,} bytes where {shard.size:,} were written"
        else:
            continue
        raise DamagedDataError(f"{path} {cause}. Copy it again, or write the folder again.")
