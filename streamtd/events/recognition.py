"""Which format a record is in.

All schemas form one union, so a record is parsed once and the first schema that fits reads it. Only a
record that fits none is looked at again, to mend it, to skip it as a notice, or to say what is wrong.
"""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Union

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError

from streamtd.core.errors import first_problem
from streamtd.events import bluesky, mastodon, own, twitter_v1, twitter_v2
from streamtd.events.event import Event, Format
from streamtd.events.labels import TARGETS
from streamtd.events.limits import PARSER_NESTING

Reading = tuple[Any, list[Event]]  # The record's `scope` field, unchecked, and its events.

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

# fmt: off
_NOTICE_KEYS = frozenset({
    # Twitter v1.1, and Mastodon's "event"
    "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends",
    "friends_str", "control", "info", "event", "direct_message", "user_delete", "user_undelete",
    "user_protect", "user_unprotect", "user_suspend", "user_unsuspend", "drop", "undrop", "tweet_edit",
    # X v2
    "data", "meta", "errors", "connection_issue", "detail",
})
# fmt: on
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def _reading(form: Format) -> Any:
    read = form.read
    return Annotated[form.schema, AfterValidator(lambda payload: (payload.get("scope"), read(payload)))]


@cache
def _validator(*forms: Format) -> Callable[[bytes], Reading]:
    schema: Any = Union[tuple(map(_reading, forms))]  # noqa: UP007
    if len(forms) == 1:
        return TypeAdapter(schema).validate_json
    schema = Annotated[schema, Field(union_mode="left_to_right")]
    # Ids rarely repeat, so caching strings would only cost time.
    return TypeAdapter(schema, config=ConfigDict(cache_strings=False)).validator.validate_json


def first_look() -> Callable[[bytes], Reading]:
    """Reads any well-formed event, and raises ValidationError for the rest."""
    return _validator(*FORMATS)


def second_look(record: bytes) -> Reading:
    """Read a record that `first_look` could not. Raises ValueError with the reason."""
    if not record.strip():
        return None, []  # A keep-alive.
    payload = parse(record, PARSER_NESTING)
    mended = mend(payload)
    try:
        return first_look()(mended)
    except ValidationError:
        form = _resembled(payload)
    if form is None:
        return None, []
    try:
        return _validator(form)(mended)
    except ValidationError as error:
        raise ValueError(f"{form.name}: {first_problem(error)}") from None


def parse(record: bytes, nesting: int) -> dict[str, Any]:
    """Parse a JSON object, tolerating half a character, which a text cut to length often ends in."""
    too_deep = ValueError(f"nested deeper than {nesting} levels (limits.nesting)")
    try:
        payload = json.loads(record.decode("utf-8-sig", "replace"), strict=False)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg.removesuffix(' at')} at character {error.pos + 1}") from None
    except ValueError:
        raise ValueError("a number has too many digits") from None
    if not isinstance(payload, dict):
        raise ValueError("not a JSON object")
    level: list[Any] = [payload]
    for _ in range(nesting):
        values = (value for item in level for value in (item.values() if isinstance(item, dict) else item))
        level = [value for value in values if isinstance(value, dict | list)]
        if not level:
            return payload
    raise too_deep


def mend(payload: Any) -> bytes:
    """Strictly valid JSON, with each half character replaced."""
    return _HALF_CHARACTER.sub("\ufffd", json.dumps(payload, ensure_ascii=False)).encode()


def _resembled(payload: Mapping[str, Any]) -> Format | None:
    """The format that a record was meant to be in, or None for a notice."""
    if payload.get("type") == "label" or (
        "label" in payload and not payload.keys().isdisjoint(TARGETS) and "id" not in payload
    ):
        raise ValueError("labels are accepted only on the labels topic")
    for form in FORMATS:
        if form is not own.POST and form.resembles(payload):
            return form
    if "id" not in payload and "author" not in payload and not _NOTICE_KEYS.isdisjoint(payload):
        return None
    if own.POST.resembles(payload):
        return own.POST
    raise ValueError("not a known kind of event: a post needs id, author and created_at")
