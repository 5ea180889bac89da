"""Posts and assertions apart from any table. The layout is part of the stored format.

Rows refer to each other by key. Those of one `group` go cold and come back together: an assertion with its posts
and all that were merged into it, or a missing post with all that wait for it.
"""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from streamtd.core.compression import as_bytes, compress, decompress
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.lazy import LazyColumn, objects
from streamtd.core.table import NONE, Fields, Rows, Table
from streamtd.window.indexes import index
from streamtd.window.layout import ASSERTION, PLACEMENT, POST, Tables


def _plain(fields: Fields) -> list[tuple[Any, ...]]:
    return [field for field in fields if field[0] not in ("author", "assertion", "via", "merged_into")]


def _row(plain: Fields, *keys: str) -> np.dtype[Any]:
    return np.dtype([*((name, "<i8") for name in ("key", "group", *keys)), *plain])


_OF_POST, _OF_PLACEMENT, _OF_ASSERTION = (_plain(layout.stored) for layout in (POST, PLACEMENT, ASSERTION))
_POST = _row([*_OF_POST, *_OF_PLACEMENT], "author", "assertion", "latest")  # The latest time in its group.
_ASSERTION = _row(_OF_ASSERTION, "merged_into")
_COUNTS = struct.Struct("<II")


class Bundle(NamedTuple):
    posts: Rows
    names: NDArray[np.object_]  # Of each post's author.
    assertions: Rows
    first_texts: NDArray[np.object_]

    def part(self, posts: slice | NDArray[np.bool_], assertions: slice | NDArray[np.bool_]) -> "Bundle":
        return Bundle(
            self.posts[posts], self.names[posts], self.assertions[assertions], self.first_texts[assertions]
        )

    def pack(self) -> bytes:
        columns = (as_bytes(rows).T.tobytes() for rows in (self.posts, self.assertions))
        strings = b"\n".join([orjson.dumps(self.names.tolist()), *self.first_texts.tolist()])
        return compress(b"".join([_COUNTS.pack(len(self.posts), len(self.assertions)), *columns, strings]))

    @classmethod
    def unpack(cls, packed: bytes) -> "Bundle":
        content, offset, arrays = decompress(packed), _COUNTS.size, []
        for dtype, count in zip((_POST, _ASSERTION), _COUNTS.unpack_from(content), strict=True):
            columns = np.frombuffer(content, np.uint8, count * dtype.itemsize, offset)
            arrays.append(columns.reshape(dtype.itemsize, count).T.copy().view(dtype)[:, 0])
            offset += len(columns)
        names, *first_texts = content[offset:].split(b"\n")
        return cls(arrays[0], objects(orjson.loads(names)), arrays[1], objects(first_texts))


def joined(bundles: Sequence[Bundle]) -> Bundle:
    posts, names, assertions, first_texts = zip(*bundles, strict=True)
    return Bundle(
        _end_to_end(posts), np.concatenate(names), _end_to_end(assertions), np.concatenate(first_texts)
    )


def _end_to_end(arrays: Sequence[Rows]) -> Rows:
    """As bytes, or numpy would compare the fields of every pair."""
    return np.concatenate(list(map(as_bytes, arrays))).view(arrays[0].dtype)[:, 0]


def _keys_at(table: Table, slots: NDArray[np.integer]) -> Keys:
    return np.where(slots == NONE, NO_KEY, table.view.rows["key"][slots])


def _slots_for(table: Table, keys: Keys) -> NDArray[np.int32]:
    slots = np.full(len(keys), NONE, np.int32)
    slots[keys != NO_KEY] = table.obtain(keys[keys != NO_KEY])
    return slots


def copy_out(
    tables: Tables,
    names: LazyColumn,
    first_texts: LazyColumn,
    posts: NDArray[np.intp],
    assertions: NDArray[np.intp],
) -> Bundle:
    """The rows at these slots. `group` and `latest` are the caller's to fill in."""
    post_rows, assertion_rows = np.zeros(len(posts), _POST), np.zeros(len(assertions), _ASSERTION)
    facts, placed, held = tables.posts.rows.take(posts), tables.placements.take(posts), tables.assertions.rows
    held = held.take(assertions)
    for rows, source, fields in (
        (post_rows, facts, [("key",), *_OF_POST]),
        (post_rows, placed, _OF_PLACEMENT),
        (assertion_rows, held, [("key",), *_OF_ASSERTION]),
    ):
        for name, *_ in fields:
            rows[name] = source[name]
    post_rows["author"] = _keys_at(tables.accounts, facts["author"])
    post_rows["assertion"] = _keys_at(tables.assertions, placed["assertion"])
    assertion_rows["merged_into"] = _keys_at(tables.assertions, held["merged_into"])
    authors, texts = np.full(len(posts), "", object), np.full(len(assertions), b"", object)
    authors[facts["author"] != NONE] = names.of(facts["author"][facts["author"] != NONE])
    texts[~held["listed"]] = first_texts.of(assertions[~held["listed"]])
    return Bundle(post_rows, authors, assertion_rows, texts)


def copy_in(tables: Tables, names: LazyColumn, first_texts: LazyColumn, bundle: Bundle) -> None:
    """A row whose key has been used again meanwhile gives way to the newer one."""
    posts, authors, assertions, texts = bundle.part(
        tables.posts.find(bundle.posts["key"]) == NONE,
        tables.assertions.find(bundle.assertions["key"]) == NONE,
    )
    slots = tables.assertions.obtain(assertions["key"])
    survivors = _slots_for(tables.assertions, assertions["merged_into"])
    rows = tables.assertions.rows
    for name, *_ in _OF_ASSERTION:
        rows[name][slots] = assertions[name]
    rows["merged_into"][slots], rows["head"][slots] = survivors, NONE
    first_texts.put(slots[~assertions["listed"]], texts[~assertions["listed"]])

    strangers = (tables.accounts.find(posts["author"]) == NONE) & (posts["author"] != NO_KEY)
    accounts = _slots_for(tables.accounts, posts["author"])
    new = accounts[strangers]
    tables.accounts.rows["influence"][new] = tables.accounts.rows["latest_post"][new] = NONE
    names.put(new, authors[strangers])

    slots = tables.posts.obtain(posts["key"])
    for rows, fields in ((tables.posts.rows, _OF_POST), (tables.placements, _OF_PLACEMENT)):
        for name, *_ in fields:
            rows[name][slots] = posts[name]
    tables.posts.rows["author"][slots], tables.placements["via"][slots] = accounts, NONE
    tables.placements["assertion"][slots] = _slots_for(tables.assertions, posts["assertion"])
    index(tables, slots, slots[:0])
