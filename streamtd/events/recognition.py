"""Which format a record is in.

A small record goes to the union of all schemas, where the first that fits reads it. Each miss there copies
the record, so a big one goes straight to the schema that its first telling key suggests. Either way it is
parsed once. Only if that fails is it looked at again, to mend it, skip it or say what is wrong.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Union

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from streamtd.core.errors import first_problem
from streamtd.events import bluesky, mastodon, own, twitter_v1, twitter_v2
from streamtd.events.event import Event, Format
from streamtd.events.labels import TARGETS
from streamtd.events.lenient import mend, parse

Reading = tuple[Any, list[Event]]  # The record's `scope` field, unchecked, and its events.
Look = Callable[[bytes], Reading]

# The busiest come first, since each miss costs a little.
FORMATS = (
    own.POST,
    twitter_v1.TWEET,
    bluesky.MESSAGE,
    own.FOLLOWING,
    own.DELETION,
    twitter_v1.DELETION,
    twitter_v2.MESSAGE,
    twitter_v2.PAGE,
    twitter_v2.TWEET,
    mastodon.STATUS,
    mastodon.MESSAGE,
    twitter_v1.RESULTS,
    twitter_v2.DELETION,
    twitter_v2.EDITING,
    twitter_v2.BATCH_RESULT,
)

SMALL_RECORD = 256  # Up to this many bytes, misses cost less than looking for a telling key.
_HINTS = (
    (rb'author":\s*["\d]', own.POST),
    (rb'i(?:d_str|n_reply_to_status_id)"', twitter_v1.TWEET),
    (rb'did"', bluesky.MESSAGE),
    (rb'data":\s*\{', twitter_v2.MESSAGE),
    (rb'data":\s*\[', twitter_v2.PAGE),
    (rb'author_id"', twitter_v2.TWEET),
    (rb'account"', mastodon.STATUS),
    (rb'payload"', mastodon.MESSAGE),
    (rb'statuses"', twitter_v1.RESULTS),
)
_find_hint = re.compile(b'"(?:%b)' % b"|".join(b"(?:%b)()" % key for key, _ in _HINTS)).search

# fmt: off
_NOTICE_KEYS = frozenset({
    # Twitter v1.1, and Mastodon's "event"
    "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends",
    "friends_str", "control", "info", "event", "direct_message", "user_delete", "user_undelete",
    "user_protect", "user_unprotect", "user_suspend", "user_unsuspend", "drop", "undrop", "tweet_edit", "delete",
    # X v2
    "data", "meta", "errors", "connection_issue", "detail",
})
# fmt: on


def _reading(form: Format) -> Any:
    read = form.read
    return Annotated[form.schema, AfterValidator(lambda payload: (payload.get("scope"), read(payload)))]


def _validator(schema: Any) -> Look:
    return TypeAdapter(schema).validator.validate_json


@cache
def small_look() -> Look:
    """Reads any well-formed event, and raises ValidationError for the rest."""
    union: Any = Union[tuple(map(_reading, FORMATS))]  # noqa: UP007
    return _validator(Annotated[union, Field(union_mode="left_to_right")])


@cache
def _look_as(form: Format) -> Look:
    return _validator(_reading(form))


def big_look(record: bytes) -> Reading:
    """Tries only the likeliest format."""
    hint = _find_hint(record)
    return _look_as(_HINTS[hint.lastindex - 1][1] if hint and hint.lastindex else own.POST)(record)


def second_look(record: bytes) -> Reading:
    """Read a record that the first look could not. Raises ValueError with the reason."""
    if not record.strip():
        return None, []  # A keep-alive.
    payload = parse(record)
    mended = mend(payload)
    complaints = {}
    for form in FORMATS:
        if form.resembles(payload):
            try:
                return _look_as(form)(mended)
            except ValidationError as error:
                complaints[form] = f"{form.name}: {first_problem(error)}"

    as_post = complaints.pop(own.POST, None)  # Every format has some of its fields.
    if as_post and isinstance(payload.get("author"), str | int) and "type" not in payload:
        raise ValueError(as_post)
    if payload.get("type") == "label" or ("label" in payload and not TARGETS.keys().isdisjoint(payload)):
        raise ValueError("labels are accepted only on the labels topic")
    if complaints:
        raise ValueError(next(iter(complaints.values())))
    if "id" not in payload and "author" not in payload and not _NOTICE_KEYS.isdisjoint(payload):
        return None, []
    raise ValueError(as_post or "not a known kind of event: a post needs id, author and created_at")
