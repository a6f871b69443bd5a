"""Writing arrays as a folder of TFRecord shards, all or nothing.

The shards are written in a hidden folder, then moved in under names made from their content, so
they never replace other data. Swapping the manifest is the one step that changes what loads.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from tfr_tutorial.errors import InputError
from tfr_tutorial.records.columns import Column, as_columns
from tfr_tutorial.records.manifest import (
    COMPRESSIONS,
    FILE_NAME,
    Manifest,
    Shard,
    read_manifest,
    shard_suffix,
)
from tfr_tutorial.runtime import import_tensorflow

STAGING_PREFIX = ".unfinished-"
MAX_SHARDS = 99_999  # A shard's name has five digits for it.


def write_records(
    folder: str | os.PathLike[str],
    arrays: Mapping[str, Any],
    *,
    shards: int = 1,
    compression: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write one `tf.train.Example` for each row of `arrays`, in order, and a manifest.

    `arrays` maps feature names to arrays of equal length. `compression` is None, "GZIP" or "ZLIB".
    A folder that holds anything is refused unless `overwrite` is true, and even then only the
    shards that its manifest lists are removed.
    """
    target = Path(folder).expanduser()
    try:
        compression = _checked_options(shards, compression)
        columns = as_columns(arrays)
    except InputError as error:
        raise InputError(f"Nothing was written to {target}: {error}") from None
    _shards_to_replace(target, overwrite)

    target.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=target))
    try:
        manifest = _stage(staging, columns, int(shards), compression)
        replaced = _shards_to_replace(target, overwrite)  # Again: writing takes a while.
        new = [shard.file for shard in manifest.shards]
        for name in [*new, FILE_NAME]:
            with (staging / name).open("rb+") as file:
                os.fsync(file.fileno())
        for name in [*new, FILE_NAME]:
            os.replace(staging / name, target / name)
        for name in replaced - set(new):
            (target / name).unlink(missing_ok=True)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _checked_options(shards: int, compression: str | None) -> str:
    if isinstance(shards, bool) or not isinstance(shards, Integral) or not 0 < shards <= MAX_SHARDS:
        raise InputError(f"shards is {shards!r}. Give a whole number from 1 to {MAX_SHARDS:,}.")
    name = str(compression or "NONE").upper()
    if name not in COMPRESSIONS:
        raise InputError(f'compression is {compression!r}. Give None, "GZIP" or "ZLIB".')
    return name


def _shards_to_replace(target: Path, overwrite: bool) -> set[str]:
    """The shards now in `target`, after checking that we may write there."""
    if not target.exists():
        return set()
    if not target.is_dir():
        raise FileExistsError(f"{target} already exists and is a file. Choose another name.")
    if not overwrite and any(not p.name.startswith(STAGING_PREFIX) for p in target.iterdir()):
        raise FileExistsError(
            f"{target} already exists and is not empty. "
            "Choose another folder, or pass overwrite=True to replace the records in it."
        )
    if not (target / FILE_NAME).exists():
        return set()
    return {shard.file for shard in read_manifest(target).shards}


def _stage(staging: Path, columns: dict[str, Column], shards: int, compression: str) -> Manifest:
    """Write the shards and their manifest into `staging`, under their final names."""
    rows = len(next(iter(columns.values())).array)
    edges = [-(-rows * index // shards) for index in range(shards + 1)]
    digest = hashlib.sha256()
    for index in range(shards):
        _write_shard(staging / str(index), columns, edges[index], edges[index + 1], compression)
        with (staging / str(index)).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    listed = []
    for index in range(shards):
        name = f"records-{digest.hexdigest()[:12]}{shard_suffix(index, shards)}"
        size = (staging / str(index)).rename(staging / name).stat().st_size
        listed.append(Shard(name, edges[index + 1] - edges[index], size))
    manifest = Manifest(compression, {name: c.feature for name, c in columns.items()}, listed)
    (staging / FILE_NAME).write_bytes(manifest.to_json().encode())
    return manifest


def _write_shard(
    path: Path, columns: dict[str, Column], start: int, stop: int, compression: str
) -> None:
    tf = import_tensorflow()
    # One Example, refilled for each record: building a new one costs more than writing it.
    example = tf.train.Example()
    slots = []
    for name, column in columns.items():
        values = getattr(example.features.feature[name], column.kind)
        values.SetInParent()
        slots.append(values.value)
    options = "" if compression == "NONE" else compression
    try:
        with tf.io.TFRecordWriter(str(path.absolute()), options) as writer:
            for row in zip(*(column.rows(start, stop) for column in columns.values())):
                for slot, value in zip(slots, row):
                    slot[:] = value
                writer.write(example.SerializeToString(deterministic=True))
    except tf.errors.OpError as error:
        raise OSError(
            f"Nothing was written to {path.parent.parent}: {error.message}. "
            "Check that the disk has room and that you may write there."
        ) from None
