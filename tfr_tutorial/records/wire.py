"""The little of the protocol buffer encoding that `Example` uses.

A message is a row of fields. Each begins with a varint, `number << 3 | type`, and a field of type 2
goes on with a length and that many bytes. These are all of type 2:

    Example { 1: Features }                    SequenceExample { 1: Features, 2: FeatureLists }
    Features { 1: { 1: name, 2: Feature } }    FeatureLists { 1: { 1: name, 2: { 1: Feature } } }
    Feature { 1: BytesList | 2: FloatList | 3: Int64List }, each a list of { 1: values }

We do without the protobuf library for two reasons. It needs many times a record's size in memory to
read one, where these views need none. And writing whole columns at once is twice as fast.
"""

from collections.abc import Iterator

import numpy as np

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5
KINDS = {1: "bytes", 2: "float", 3: "int64"}
KIND_NUMBERS = {kind: number for number, kind in KINDS.items()}


class Malformed(Exception):
    """The bytes are not the message that they were read as."""


def varint(number: int) -> bytes:
    """Seven bits a byte, lowest first. Every byte but the last has its top bit set."""
    number &= 2**64 - 1
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes([*encoded, number])


def varint_rows(numbers: np.ndarray) -> list[bytes]:
    """`varint` of every number in a table, joined along each row."""
    values = numbers.astype(np.int64).view(np.uint64)[..., np.newaxis]
    longest = len(varint(int(values.max(initial=0))))
    rest = values >> (7 * np.arange(longest, dtype=np.uint64))
    octets = (rest & 127).astype(np.uint8) | ((rest > 127).astype(np.uint8) << 7)
    used = (rest > 0) | (np.arange(longest) == 0)
    data, ends = octets[used].tobytes(), used.sum(axis=(1, 2)).cumsum().tolist()
    return [data[start:end] for start, end in zip([0, *ends], ends)]


def opening(number: int, length: int) -> bytes:
    """What precedes the `length` bytes of field `number`."""
    return bytes([number << 3 | BYTES]) + varint(length)


def entry_opening(name: str, kind: str, length: int, *, wrapped: bool) -> bytes:
    """All of one named feature, up to its `length` bytes of values.

    `wrapped` values are one field: packed numbers, or one byte string. Others bring their own.
    """
    head = opening(1, length) if wrapped and (length or kind == "bytes") else b""
    head = opening(KIND_NUMBERS[kind], len(head) + length) + head
    key = name.encode()
    head = opening(1, len(key)) + key + opening(2, len(head) + length) + head
    return opening(1, len(head) + length) + head


def fields(message: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    """Each field's number, type and bytes, without copying."""
    position, size = 0, len(message)
    while position < size:
        tag, position = read_varint(message, position)
        kind = tag & 7
        if kind == BYTES:
            length, position = read_varint(message, position)
        elif kind == VARINT:
            length = read_varint(message, position)[1] - position
        elif kind in (FIXED64, FIXED32):
            length = 8 if kind == FIXED64 else 4
        else:
            raise Malformed
        if position + length > size:
            raise Malformed
        yield tag >> 3, kind, message[position : position + length]
        position += length


def read_varint(data: memoryview, position: int) -> tuple[int, int]:
    """The number at `position`, and the position after it."""
    number = shift = 0
    while position < len(data) and shift < 70:
        byte = data[position]
        position += 1
        number |= (byte & 127) << shift
        if byte < 128:
            return number, position
        shift += 7
    raise Malformed
