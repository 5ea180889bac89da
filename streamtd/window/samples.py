"""The few post texts that are kept for each assertion. No other text is stored."""

from typing import NamedTuple

import orjson

from streamtd.core.fields import StoredFields
from streamtd.core.marks import SUPPORT


class Sample(NamedTuple):
    key: int
    stance: int
    time: int
    id: str
    author: str
    text: str


def read_samples(stored: bytes) -> list[Sample]:
    return [Sample(*orjson.loads(line)) for line in stored.splitlines()]


def encode(sample: tuple[int, int, int, str, str, str]) -> bytes:
    return orjson.dumps(sample) + b"\n"


class Samples(StoredFields):
    """By assertion key: a JSON line for each sample, in order of arrival."""

    def of(self, assertion: int) -> list[Sample]:
        return read_samples(self.get(assertion, b""))

    def text(self, assertion: int) -> str:
        """What the assertion claims, in the words of its first supporter that has not deleted them."""
        for line in self.get(assertion, b"").splitlines():
            sample = Sample(*orjson.loads(line))
            if sample.stance == SUPPORT:
                return sample.text
        return ""

    def replace(self, assertion: int, post: int, line: bytes = b"") -> None:
        """Put `line` in the place of a post's sample, or remove the sample."""
        prefix = b"[%d," % post
        lines = self.get(assertion, b"").splitlines(keepends=True)
        if remaining := b"".join(line if old.startswith(prefix) else old for old in lines):
            self[assertion] = remaining
        else:
            self.pop(assertion, None)
