"""Cutting a commit into pieces that Redis takes in one request."""

import orjson

from streamtd.core.table import Changes

PIECE_BYTES = 900_000
_FIELD_OVERHEAD = 32  # Its name and its length.

Writes = dict[str, Changes]  # By "SECTION:SCOPE".


def cut(content: bytes) -> list[bytes]:
    """At least one piece."""
    return [content[start : start + PIECE_BYTES] for start in range(0, len(content) or 1, PIECE_BYTES)]


def split(writes: Writes) -> list[Writes]:
    """Verdicts come last: the page takes a new one as the sign that its trail and its samples are new too."""
    pieces: list[Writes] = [{}]
    room = PIECE_BYTES
    for name in sorted(writes, key=lambda name: name.startswith("verdicts:")):
        for field, value in writes[name].items():
            size = _FIELD_OVERHEAD + len(value or b"")
            if size > room and pieces[-1]:
                pieces.append({})
                room = PIECE_BYTES
            pieces[-1].setdefault(name, {})[field] = value
            room -= size
    return pieces


def pack(piece: Writes) -> bytes:
    """A line of each field's length, then the values end to end."""
    lengths = {name: {field: len(value or b"") for field, value in piece[name].items()} for name in piece}
    values = (value or b"" for fields in piece.values() for value in fields.values())
    return b"".join([orjson.dumps(lengths), b"\n", *values])


def unpack(packed: bytes) -> Writes:
    at = packed.index(b"\n") + 1
    piece: Writes = {}
    for name, lengths in orjson.loads(packed[:at]).items():
        piece[name] = {}
        for field, length in lengths.items():
            piece[name][field] = packed[at : at + length] or None
            at += length
    return piece


def lay_over(fields: dict[str, bytes], changes: Changes) -> None:
    for field, value in changes.items():
        if value:
            fields[field] = value
        else:
            fields.pop(field, None)
