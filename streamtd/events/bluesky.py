"""Commits to a Bluesky account: posts, reposts, follows and deletes."""

from contextlib import suppress
from typing import Annotated, Any, NotRequired

from pydantic import AliasChoices, AliasPath, Field, TypeAdapter
from typing_extensions import TypedDict

from streamtd.events.cards import with_title
from streamtd.events.columns import HAS_MEDIA, HAS_URL, NO_TIME, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import Event, delete, edited, follow, post
from streamtd.events.fields import Id, Many, Tag
from streamtd.events.times import milliseconds

_POSTS, _REPOSTS, _FOLLOWS = "app.bsky.feed.post", "app.bsky.feed.repost", "app.bsky.graph.follow"
_MEDIA = ("app.bsky.embed.images", "app.bsky.embed.video", "app.bsky.embed.gallery")
_LINK_CARD = "app.bsky.embed.external"

# The author's device sets `createdAt`. It is believed only this close to when the relay saw the post.
_MOST_EARLY_MS = 24 * 3_600_000
_MOST_LATE_MS = 5 * 60_000


class Commit(TypedDict):
    operation: str
    collection: str
    rkey: str
    record: NotRequired[Any]  # Any application may define a collection, with fields of its own.


class Feature(TypedDict, total=False):
    uri: str  # Only links have one; mentions and tags don't.


class Facet(TypedDict, total=False):
    features: Many[Feature]


_QUOTED = AliasChoices(AliasPath("embed", "record", "uri"), AliasPath("embed", "record", "record", "uri"))
_ATTACHED = AliasChoices(AliasPath("embed", "media", "$type"), AliasPath("embed", "$type"))
_CARD = AliasChoices(AliasPath("embed", "external"), AliasPath("embed", "media", "external"))


class Card(TypedDict, total=False):
    uri: Tag
    title: Tag


class Post(TypedDict, total=False):
    text: str
    language: Annotated[Tag, Field(validation_alias=AliasPath("langs", 0))]
    facets: Many[Facet] | None
    reply_to: Annotated[str, Field(validation_alias=AliasPath("reply", "parent", "uri"))]
    quoted: Annotated[str, Field(validation_alias=_QUOTED)]
    attached: Annotated[str, Field(validation_alias=_ATTACHED)]
    card: Annotated[Card | None, Field(validation_alias=_CARD)]


class Repost(TypedDict):
    original: Annotated[Id, Field(validation_alias=AliasPath("subject", "uri"))]


class Follow(TypedDict):
    subject: Id


_POST, _REPOST, _FOLLOW = (TypeAdapter[Any](schema) for schema in (Post, Repost, Follow))


def read_commit(author: str, commit: Commit, seen: str | float) -> list[Event]:
    """`seen` is when the relay saw it."""
    if commit["collection"] not in (_POSTS, _REPOSTS, _FOLLOWS):
        return []
    collection, record = commit["collection"], commit.get("record")
    uri = f"at://{author}/{collection}/{commit['rkey']}"
    if (operation := commit["operation"]) == "delete":
        return [] if collection == _FOLLOWS else [delete(uri)]  # An unfollow doesn't say whom.
    if collection == _FOLLOWS:
        return [follow(author, _FOLLOW.validate_python(record)["subject"])]
    if collection == _REPOSTS:
        kind, flags, parent, text, language = REPOST, 0, _REPOST.validate_python(record)["original"], "", None
    else:
        kind, flags, parent, text, language = _read_post(_POST.validate_python(record))
    now = milliseconds(seen)
    if operation == "update":  # The record may be of any age, and must not pass for a new one.
        return [
            edited(
                post(kind, flags, uri, author, parent, "", _time(record, NO_TIME, now), text, language), now
            )
        ]
    return [
        post(kind, flags, uri, author, parent, "", _time(record, now - _MOST_EARLY_MS, now), text, language)
    ]


def _read_post(record: Post) -> tuple[int, int, str, str, str | None]:
    if parent := record.get("reply_to", ""):
        kind = REPLY
    elif f"/{_POSTS}/" in record.get("quoted", ""):  # Lists and feeds are embedded the same way.
        kind, parent = QUOTE, record["quoted"]
    else:
        kind = ORIGINAL
    features = (feature for facet in record.get("facets") or () for feature in facet.get("features", ()))
    linked = record.get("attached") == _LINK_CARD or any("uri" in feature for feature in features)
    flags = HAS_URL * linked | HAS_MEDIA * (record.get("attached") in _MEDIA)
    text, card = record.get("text", ""), record.get("card")
    if card and ".gif" not in (card.get("uri") or ""):  # An animation is sent as a card too.
        text = with_title(text, card.get("title"))
    return kind, flags, parent, text, record.get("language")


def _time(record: Any, earliest: int, seen: int) -> int:
    with suppress(ValueError):
        stated = milliseconds(str(record.get("createdAt")))
        if earliest <= stated <= seen + _MOST_LATE_MS:
            return stated
    return seen
