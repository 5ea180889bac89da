"""Which format a record is in.

A small record goes to the union of all schemas, where the first that fits reads it. Each miss there copies
the record, so a big one goes straight to the schema that its first telling key suggests. Either way it is
parsed once. That first look gives up if another format might have a better claim, so neither a record's size
nor the order of its keys decides anything. Only then is it looked at again: to choose, to mend it, to skip it or
to say what is wrong.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from types import new_class
from typing import Annotated, Any, Union

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError
from pydantic_core import SchemaValidator
from typing_extensions import TypedDict

from streamtd.core.errors import first_problem
from streamtd.events import (
    jetstream,
    mastodon,
    own,
    twitter_activity,
    twitter_compliance,
    twitter_v1,
    twitter_v2,
)
from streamtd.events.event import ASSERTION, AUTHOR, ID, PARENT, Event, Format
from streamtd.events.fields import Unread
from streamtd.events.labels import TARGETS
from streamtd.events.lenient import check_ids, mend, parse
from streamtd.events.notices import is_notice, place_of_post

Reading = tuple[Any, list[Event]]  # The record's `scope` field, unchecked, and its events.
Look = Callable[[bytes], Reading]

# Those with most small records come first, since each miss costs a little. Of two with an equal claim, the first wins.
FORMATS = (
    own.POST,
    jetstream.MESSAGE,
    own.FOLLOWING,
    own.DELETION,
    twitter_compliance.POST_NOTICE,
    twitter_v1.TWEET,
    twitter_v2.MESSAGE,
    twitter_v2.PAGE,
    twitter_v2.TWEET,
    mastodon.STATUS,
    mastodon.MESSAGE,
    jetstream.COMMIT_FRAME,
    jetstream.ACCOUNT_FRAME,
    twitter_v1.RESULTS,
    twitter_activity.CREATION,
    twitter_activity.DELETION,
    twitter_activity.FOLLOWING,
    twitter_compliance.USER_NOTICE,
    twitter_compliance.EDITING,
    twitter_compliance.BATCH_RESULT,
    own.ERASURE,
)

# One record may fit several of these. Each has the key that names its author, and marks that decide for it.
_BARE_POSTS = {
    own.POST: ("author", ("repost_of", "reply_to", "quote_of", "assertion")),
    twitter_v1.TWEET: ("user", ("id_str", "in_reply_to_status_id", "retweeted_status")),
    twitter_v2.TWEET: ("author_id", ("edit_history_tweet_ids", "referenced_tweets", "referenced_posts")),
    mastodon.STATUS: ("account", ("visibility", "in_reply_to_id", "reblog")),
}

SMALL_RECORD = 256  # Up to this many bytes, misses cost less than looking for a telling key.
_HINTS = (
    (rb'author":\s*["\d]', own.POST),
    (rb'i(?:d_str|n_reply_to_status_id)"', twitter_v1.TWEET),
    (rb'did"', jetstream.MESSAGE),
    (rb'\$type":\s*"message"', jetstream.COMMIT_FRAME),
    (rb'data":\s*\{\s*"event_', twitter_activity.CREATION),
    (rb'data":\s*\{', twitter_v2.MESSAGE),
    (rb'data":\s*\[', twitter_v2.PAGE),
    (rb'author_id"', twitter_v2.TWEET),
    (rb'account"', mastodon.STATUS),
    (rb'payload"', mastodon.MESSAGE),
    (rb'statuses"', twitter_v1.RESULTS),
)
_find_hint = re.compile(b'"(?:%b)' % b"|".join(b"(?:%b)()" % key for key, _ in _HINTS)).search


def _uncontested(form: Format) -> Any:
    """The schema, refusing a record that another format may have a better claim to."""
    if form is own.POST:
        rivals = [mark for other, (_, marks) in _BARE_POSTS.items() if other is not form for mark in marks]
    elif form in _BARE_POSTS:
        rivals = [author for other, (author, _) in _BARE_POSTS.items() if other is not form]
    elif "id" not in form.schema.__annotations__:
        rivals = ["id"]  # Then it may be a bare post, and what looks like a wrapper one of its fields.
    else:
        return form.schema
    harmless: dict[str, Any] = {"author": Unread | None}  # As an object, it is not streamtd's own.
    fields = {f"rival {key}": Annotated[harmless.get(key), Field(validation_alias=key)] for key in rivals}
    bases = form.schema, TypedDict("Rivals", fields, total=False)  # type: ignore[operator]
    # Its forward references are looked up in its module.
    return new_class(form.name, bases, exec_body=lambda body: body.update(__module__=form.schema.__module__))


def _reading(form: Format, schema: Any) -> Any:
    read = form.read
    return Annotated[schema, AfterValidator(lambda payload: (payload.get("scope"), read(payload)))]


def _validator(schema: Any) -> Look:
    # Ids and texts seldom repeat, so a cache of strings only costs.
    return SchemaValidator(TypeAdapter(schema).core_schema, {"cache_strings": False}).validate_json


@cache
def small_look() -> Look:
    """Reads any well-formed event of one plain format, and raises ValidationError for the rest."""
    union: Any = Union[tuple(_reading(form, _uncontested(form)) for form in FORMATS)]  # noqa: UP007
    return _validator(Annotated[union, Field(union_mode="left_to_right")])


@cache
def _first_look_as(form: Format) -> Look:
    return _validator(_reading(form, _uncontested(form)))


@cache
def _second_look_as(form: Format) -> Look:
    return _validator(_reading(form, form.schema))


def big_look(record: bytes) -> Reading:
    """Tries only the likeliest format."""
    hint = _find_hint(record)
    return _first_look_as(_HINTS[hint.lastindex - 1][1] if hint and hint.lastindex else own.POST)(record)


def second_look(record: bytes) -> Reading:
    """Read a record that the first look could not. Raises ValueError with the reason."""
    if not record.strip():
        return None, []  # A keep-alive.
    payload = parse(record)
    mended = mend(payload)
    candidates = sorted((form for form in FORMATS if form.resembles(payload)), key=partial(_rank, payload))
    complaints = {}
    for form in candidates:
        try:
            scope, events = _second_look_as(form)(mended)
        except ValidationError as error:
            complaints[form] = f"{form.name}: {first_problem(error)}"
        else:
            check_ids(
                record, scope, *(event[at] for event in events for at in (ID, AUTHOR, PARENT, ASSERTION))
            )
            return scope, events
    if is_notice(payload):
        return None, []
    raise ValueError(_reason(payload, complaints))


def _rank(payload: Mapping[str, Any], form: Format) -> int:
    if form not in _BARE_POSTS:
        return 2
    return 0 if any(payload.get(mark) is not None for mark in _BARE_POSTS[form][1]) else 1


def _reason(payload: Mapping[str, Any], complaints: dict[Format, str]) -> str:
    as_post = complaints.pop(own.POST, None)  # Every format has some of its fields.
    if as_post and isinstance(payload.get("author"), str | int) and "type" not in payload:
        return as_post
    if payload.get("type") == "label" or ("label" in payload and not TARGETS.keys().isdisjoint(payload)):
        return "labels are accepted only on the labels topic"
    if complaints:
        return next(iter(complaints.values()))
    if "author" not in payload and (place := place_of_post(payload)):
        return (
            f"not a known kind of event: {place[:40]!a} seems to hold a post, which has to be sent by itself"
        )
    return as_post or "not a known kind of event: a post needs id, author and created_at"
