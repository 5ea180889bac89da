"""The public id of an assertion: its scope, a colon, and its key as 16 hex digits."""

import re

_ASSERTION_ID = re.compile(r"(.+):([0-9a-fA-F]{16})")


def assertion_id(scope: str, key: int) -> str:
    return f"{scope}:{int(key) & 0xFFFF_FFFF_FFFF_FFFF:016x}"


def parse_assertion_id(identifier: str) -> tuple[str, int]:
    """The scope and the signed key. Raises ValueError for anything but an assertion id."""
    match = _ASSERTION_ID.fullmatch(identifier)
    if match is None:
        raise ValueError("an assertion id is a scope, a colon and 16 hex digits, as in a verdict")
    return match[1], int.from_bytes(bytes.fromhex(match[2]), signed=True)
