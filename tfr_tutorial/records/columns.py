"""Checking the arrays to be written, and choosing how an `Example` stores each."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfr_tutorial.errors import InputError
from tfr_tutorial.records.manifest import Feature
from tfr_tutorial.runtime import import_tensorflow

MAX_RECORD_BYTES = 2**31 - 2**20  # A protocol buffer holds less than 2 GiB.


@dataclass(frozen=True)
class Column:
    """One feature's values for every record."""

    feature: Feature
    array: np.ndarray

    @property
    def kind(self) -> str:
        """The field of `tf.train.Feature` that holds the values."""
        return "bytes_list" if self.feature.encoding == "raw" else self.feature.encoding

    def rows(self, start: int, stop: int) -> Iterator[list[Any]]:
        """Each record's values, as the list that goes into that field."""
        width = math.prod(self.feature.shape)
        step = max(1, 2**20 // max(1, width))  # Convert in blocks, so that memory stays flat.
        for first in range(start, stop, step):
            block = self.array[first : min(first + step, stop)]
            block = block.reshape(len(block), width)
            if self.feature.encoding == "raw":
                block = np.ascontiguousarray(block, block.dtype.newbyteorder("<"))
                yield from ([row.tobytes()] for row in block)
            elif self.feature.encoding == "int64_list":
                yield from block.astype(np.int64).tolist()
            else:
                yield from block.tolist()


def as_columns(arrays: Mapping[str, Any]) -> dict[str, Column]:
    """Check `arrays` in full, so that writing them cannot fail half-way on a bad value."""
    if not isinstance(arrays, Mapping) or not arrays:
        raise InputError('no arrays were given. Pass a dict such as {"image": x, "label": y}.')
    for name in arrays:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise InputError(f"the feature name {name!r} is not plain text. Rename it.")
    columns = {name: _as_column(name, arrays[name]) for name in sorted(arrays)}
    lengths = {name: len(column.array) for name, column in columns.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(f"the arrays have unequal lengths, {lengths}. Give each one row a record.")
    if not any(lengths.values()):
        raise InputError("the arrays have no rows. Give at least one record.")
    if sum(column.array[:1].nbytes for column in columns.values()) > MAX_RECORD_BYTES:
        raise InputError("one record would be 2 GiB or more. Cut the rows into smaller ones.")
    return columns


def _as_column(name: str, values: Any) -> Column:
    if np.ma.is_masked(values):
        raise InputError(f"{name!r} has masked values. Fill them in first, with .filled().")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name!r} differ in shape. Pad them to one shape.") from None
    if array.ndim == 0:
        raise InputError(f"{name!r} is a single value. Give an array with one row a record.")
    if array.dtype.kind in "OSUT":
        # From the original values: NumPy's own strings drop trailing zero bytes.
        text = _as_bytes(name, np.asarray(values, dtype=object))
        return Column(Feature("string", text.shape[1:], "bytes_list"), text)
    if isinstance(values, list | tuple) and array.dtype.kind == "f":
        array = _without_rounded_integers(name, values, array)
    dtype = _tensorflow_name(name, array.dtype)
    if dtype == "float8_e5m2":  # TensorFlow's graph optimiser fails on any function that makes one.
        raise InputError(f"{name!r} is {dtype}, which tf.data lacks. float16 holds it exactly.")
    small_scalar = array.ndim == 1 and array.dtype.kind in "biu" and dtype != "uint64"
    if dtype == "int64" or small_scalar:
        encoding = "int64_list"
    else:
        encoding = "float_list" if dtype == "float32" else "raw"
    return Column(Feature(dtype, array.shape[1:], encoding), array)


def _without_rounded_integers(name: str, values: Any, array: np.ndarray) -> np.ndarray:
    """NumPy makes a list of mixed numbers float64, which rounds integers above 2**53."""
    large = np.abs(array) >= 2**53
    if not large.any():
        return array
    originals = np.asarray(values, dtype=object)
    if all(isinstance(value, int) and 0 <= value < 2**64 for value in originals.flat):
        return originals.astype(np.uint64)
    if originals[large].tolist() != array[large].tolist():
        raise InputError(f"{name!r} has integers that float64 cannot hold exactly. Choose a dtype.")
    return array


def _tensorflow_name(name: str, dtype: np.dtype[Any]) -> str:
    try:
        return str(import_tensorflow().as_dtype(dtype if dtype.names else dtype.name).name)
    except (TypeError, ValueError):
        raise InputError(
            f"{name!r} has dtype {dtype}, which TensorFlow lacks. Convert it with .astype()."
        ) from None


def _as_bytes(name: str, values: np.ndarray) -> np.ndarray:
    encoded = np.empty(values.size, dtype=object)
    for index, value in enumerate(values.flat):
        if not isinstance(value, str | bytes | bytearray):
            raise InputError(
                f"{name!r} holds Python objects, and one is of type {type(value).__name__}. "
                "Give an array of one numeric dtype, or only text and bytes."
            )
        try:
            encoded[index] = value.encode() if isinstance(value, str) else bytes(value)
        except UnicodeEncodeError:
            raise InputError(
                f"{name!r} holds {value!r}, which has no UTF-8 form. Pass it as bytes."
            ) from None
    return encoded.reshape(values.shape)
