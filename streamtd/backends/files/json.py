"""JSON files as records: one a line, or the items of an array, or indented objects one after another.

The standard library's parser finds where each item ends, and the decoder gets the item's own bytes. Streaming parsers
such as ijson rebuild every item, give no line numbers, and give up on the whole file at half an emoji or a NaN.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

from streamtd.backends.files.source import FileError

Numbered = tuple[list[bytes], Sequence[int]]  # Records, and the line that each starts on.

# An array, unless it is only a stray line above JSON Lines; or an indented object.
SPANS_LINES = re.compile(rb'\s*+(?:\[(?![^\n]*\]\r?\n\{)\s*[{\]]|\{[ \t]*[\r\n]\s*")')

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_find_end = json.JSONDecoder(strict=False, parse_int=str).raw_decode


def line_records(batches: Iterable[list[bytes]]) -> Iterator[Numbered]:
    first = 1
    for lines in batches:
        numbers = range(first, first + len(lines))
        first += len(lines)
        if all(lines):
            yield lines, numbers
        else:
            yield list(filter(None, lines)), list(compress(numbers, lines))


def spanning_records(blocks: Iterable[bytes], most_bytes: int) -> Iterator[Numbered]:
    """Cut out each value as it was written, holding little more than one at a time."""
    # Invalid bytes pass through unchanged: mending half an emoji is the decoder's job.
    texts = codecs.iterdecode(blocks, "utf-8", "surrogateescape")
    text, line, in_array = "", 1, False
    for more in chain(texts, [None]):
        text += more or ""
        records, numbers, done, problem = [], [], 0, ""
        while (start := _skip(text, done)) < len(text):
            line += text.count("\n", done, start)
            done = start
            if text[start] == ("]" if in_array else "["):
                in_array, done = not in_array, start + 1
                continue
            try:
                _, end = _find_end(text, start)
            except RecursionError:
                problem = "is nested too deeply"
                break
            except json.JSONDecodeError as error:
                if more is None:
                    problem = f"is truncated or not JSON: {error.msg.removesuffix(' at')}"
                elif len(text) - start > most_bytes:
                    problem = f"is not JSON, or is larger than {most_bytes} bytes (limits.record_bytes)"
                break
            if end == len(text) and more is not None and text[start] != "{":
                break  # A number may go on in the next block.
            records.append(text[start:end].encode("utf-8", "surrogateescape"))
            numbers.append(line)
            line += text.count("\n", start, end)
            done = end
        else:
            line += text.count("\n", done)
            done = len(text)
        text = text[done:]
        yield records, numbers
        if problem:
            raise FileError(f"line {line}: the record that starts here {problem}")
    if in_array:
        raise FileError("the file is truncated: its JSON array is never closed")


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position
