"""JSON that is going to be kept."""

import orjson


def to_json(value: object) -> bytes:
    """A copy, because each of orjson's own results holds on to 8 KB however short it is."""
    return bytes(memoryview(orjson.dumps(value)))
