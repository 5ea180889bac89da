"""X's Activity stream: posts, deletes and follows."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Required

from pydantic import AliasChoices, AliasPath, Field
from typing_extensions import TypedDict

from streamtd.events.event import Event, Format, delete, follow
from streamtd.events.fields import Id, Scoped
from streamtd.events.twitter_v2 import Includes, Tweet, read_tweets


def _user(role: str) -> Any:
    paths = AliasPath("payload", role, "data", "id"), AliasPath("payload", role, "id")
    return Field(validation_alias=AliasChoices(*paths))


class Created(TypedDict, total=False):
    event_type: Required[Annotated[str, Field(pattern=r"^post\.(\w+\.)?create$")]]  # Or post.mention.create.
    payload: Required[Tweet]
    includes: Includes | None


class Deleted(TypedDict):
    event_type: Literal["post.delete"]
    id: Annotated[Id, Field(validation_alias=AliasPath("payload", "id"))]


class Followed(TypedDict):
    event_type: Literal["follow.follow"]
    follower: Annotated[Id, _user("source")]
    followee: Annotated[Id, _user("target")]


class Creation(Scoped):
    data: Created


class Deletion(Scoped):
    data: Deleted


class Following(Scoped):
    data: Followed


def event_type(record: Mapping[str, Any]) -> str:
    match record:
        case {"data": {"event_type": str(name)}}:
            return name
    return ""


def _read_creation(message: Creation) -> list[Event]:
    return read_tweets([message["data"]["payload"]], message["data"].get("includes"))


CREATION = Format(
    "X Activity",
    Creation,
    _read_creation,
    lambda record: event_type(record).startswith("post.") and event_type(record).endswith(".create"),
)
DELETION = Format(
    "X Activity",
    Deletion,
    lambda message: [delete(message["data"]["id"])],
    lambda record: event_type(record) == "post.delete",
)
FOLLOWING = Format(
    "X Activity",
    Following,
    lambda message: [follow(message["data"]["follower"], message["data"]["followee"])],
    lambda record: event_type(record) == "follow.follow",
)
