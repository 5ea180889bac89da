"""streamtd's own event form."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Required

from pydantic import Field, TypeAdapter

from streamtd.events.columns import HAS_MEDIA, HAS_URL, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import LINK, Event, Format, delete, edited, erase, follow, post, unescape
from streamtd.events.fields import Id, Many, OptionalId, OptionalTime, Scoped, Tag, Text, Time
from streamtd.events.times import milliseconds
from streamtd.events.tweets import is_placeholder


class Post(Scoped, total=False):
    """A statement, or a reaction to the post named by repost_of, reply_to or quote_of."""

    id: Required[Id]
    author: Required[Id]
    created_at: Required[Annotated[Time, Field(description="ISO 8601 or an epoch number. UTC by default.")]]
    edited_at: Annotated[OptionalTime, Field(description="Set on a post that is sent again after an edit.")]
    type: Literal["post", "repost", "reply", "quote", "tweet", "retweet"] | None
    text: Text
    lang: Annotated[Tag, Field(description="The language of the text, such as `pt` or `pt-BR`.")]
    repost_of: OptionalId
    reply_to: OptionalId
    quote_of: OptionalId
    assertion: Annotated[OptionalId, Field(description="Posts that share this key are one assertion.")]
    urls: Many[str] | None
    media: Annotated[bool | None, Field(description="Whether the post has an image or a video.")]


class Delete(Scoped):
    """The post with this id stops counting."""

    type: Literal["delete"]
    id: Id


class Follow(Scoped):
    """One account follows another."""

    type: Literal["follow"]
    follower: Id
    followee: Id


class Erase(Scoped):
    """The account's posts stop counting, and its texts and its record go."""

    type: Literal["erase"]
    author: Id


def event_schema() -> dict[str, Any]:
    schema = TypeAdapter(Post | Delete | Follow | Erase).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "streamtd event", **schema}


def _read_post(fields: Post) -> list[Event]:
    if parent := fields.get("repost_of"):
        kind = REPOST
    elif parent := fields.get("reply_to"):
        kind = REPLY
    elif parent := fields.get("quote_of"):
        kind = QUOTE
    else:
        kind, parent = ORIGINAL, ""
    text = fields.get("text") or ""
    if "Learn more" in text and is_placeholder(text):  # The first test spares most posts a call.
        return []
    flags = HAS_MEDIA if fields.get("media") else 0
    if fields.get("urls") or ("://" in text and LINK.search(text)):
        flags |= HAS_URL
    if "&" in text:
        text = unescape(text)
    assertion, time = fields.get("assertion") or "", milliseconds(fields["created_at"])
    event = post(
        kind, flags, fields["id"], fields["author"], parent, assertion, time, text, fields.get("lang")
    )
    if "edited_at" in fields and (edited_at := fields["edited_at"]):
        return [edited(event, milliseconds(edited_at, "edited_at"))]
    return [event]


def _typed(name: str, schema: Any, read: Callable[[Any], Event]) -> Format:
    return Format(name, schema, lambda fields: [read(fields)], lambda record: record.get("type") == name)


POST = Format("post", Post, _read_post, lambda record: not record.keys().isdisjoint(Post.__annotations__))
DELETION = _typed("delete", Delete, lambda fields: delete(fields["id"]))
FOLLOWING = _typed("follow", Follow, lambda fields: follow(fields["follower"], fields["followee"]))
ERASURE = _typed("erase", Erase, lambda fields: erase(fields["author"]))
