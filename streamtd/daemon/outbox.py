"""What a commit has to send, in the form that is stored with it until it has been sent."""

from base64 import b64decode, b64encode
from typing import NamedTuple

import orjson

from streamtd.backends.kafka.sending import Outgoing
from streamtd.verdicts.model import Update


class Outbox(NamedTuple):
    updates: list[Update]
    others: list[Outgoing]  # Dead letters and source reliabilities.

    def pack(self) -> bytes:
        """A line of the others, then a line for each update. Empty if there is neither."""
        if not self.updates and not self.others:
            return b""
        others = [[topic, value or b"", key or b"", headers] for topic, value, key, headers, _ in self.others]
        first = orjson.dumps(others, default=lambda raw: b64encode(raw).decode())
        return b"\n".join([first, *(update.line for update in self.updates)])

    @classmethod
    def unpack(cls, packed: bytes) -> "Outbox":
        first, *lines = (packed or b"[]").split(b"\n")
        others = [
            Outgoing(
                topic,
                b64decode(value),
                b64decode(key) or None,
                [(name, b64decode(raw)) for name, raw in headers],
            )
            for topic, value, key, headers in orjson.loads(first)
        ]
        return cls([Update.of(orjson.loads(line)) for line in lines], others)
