"""The bytes of a record: its length, a checksum of that, the payload, and a checksum of that."""

import struct

import google_crc32c

HEADER = struct.Struct("<QI")
FOOTER = struct.Struct("<I")
OVERHEAD = HEADER.size + FOOTER.size


def masked_crc(data: bytes) -> int:
    """CRC-32C, rotated and offset as the format requires."""
    crc: int = google_crc32c.value(data)
    return (((crc >> 15) | (crc << 17)) + 0xA282EAD8) & 0xFFFFFFFF


def frame(payload: bytes) -> bytes:
    """`payload` as one record of a file."""
    length = struct.pack("<Q", len(payload))
    return length + FOOTER.pack(masked_crc(length)) + payload + FOOTER.pack(masked_crc(payload))


def parts(record: bytes) -> dict[str, range]:
    """The offsets of each part of one whole record."""
    footer = len(record) - FOOTER.size
    return {
        "length": range(8),
        "CRC of length": range(8, HEADER.size),
        "payload": range(HEADER.size, footer),
        "CRC of payload": range(footer, len(record)),
    }
