"""Twitter API v1.1: tweets and search results."""

from typing import Annotated, Required, cast

from pydantic import AliasChoices, AliasPath, Field
from typing_extensions import TypedDict

from streamtd.events.columns import EMBEDDED, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import Event, Format, post
from streamtd.events.fields import Id, OptionalId, Scoped, Some, Tag, Time
from streamtd.events.times import milliseconds
from streamtd.events.tweets import Entities, features, is_placeholder, under_first_id, words


def _exact(name: str) -> AliasChoices:
    """Prefer an id's string twin: the number is rounded by any JavaScript that it passed through."""
    return AliasChoices(f"{name}_str", name)


def _fullest(*names: str) -> AliasChoices:
    return AliasChoices(AliasPath("extended_tweet", names[0]), *names)


class Identified(TypedDict):
    id: Annotated[Id, Field(validation_alias=_exact("id"))]


class User(Identified, total=False):
    protected: bool | None


class Tweet(Scoped, Identified, total=False):
    user: Required[User]
    created_at: Required[Time]
    text: Required[Annotated[str, Field(validation_alias=_fullest("full_text", "text"))]]
    lang: Tag
    withheld_copyright: bool | None
    entities: Annotated[Entities | None, Field(validation_alias=_fullest("entities"))]
    reply_to: Annotated[OptionalId, Field(validation_alias=_exact("in_reply_to_status_id"))]
    quote_of: Annotated[OptionalId, Field(validation_alias=_exact("quoted_status_id"))]
    first_id: Annotated[OptionalId, Field(validation_alias=AliasPath("edit_history", "initial_tweet_id"))]
    retweeted_status: "Carried"
    quoted_status: "Carried"


# An original may be cut down to its id.
Carried = Annotated[Tweet | Identified | None, Field(union_mode="left_to_right")]


class SearchResults(Scoped):
    statuses: Some[Tweet]


def _read(tweet: Tweet, flags: int = 0) -> list[Event]:
    if tweet["user"].get("protected") or tweet.get("withheld_copyright") or is_placeholder(tweet["text"]):
        return []
    retweeted = tweet.get("retweeted_status")
    carried = retweeted or tweet.get("quoted_status")
    events = _read(cast(Tweet, carried), EMBEDDED) if carried and "user" in carried else []
    quoted_id = tweet.get("quote_of") or (carried["id"] if carried and not retweeted else "")
    if retweeted:
        kind, parent = REPOST, retweeted["id"]
    elif parent := tweet.get("reply_to") or "":
        kind = REPLY
    else:
        kind, parent = QUOTE if quoted_id else ORIGINAL, quoted_id
    text = ""
    if not (retweeted and "user" in retweeted):  # Else the text is its original's, which may be hidden.
        text = words(tweet["text"], tweet.get("entities"))
        flags |= features(text, tweet.get("entities"), False, tweet["id"], quoted_id)
    first_id, time = tweet.get("first_id") or tweet["id"], milliseconds(tweet["created_at"])
    return events + under_first_id(
        post(kind, flags, first_id, tweet["user"]["id"], parent, "", time, text, tweet.get("lang")),
        tweet["id"],
    )


def _read_results(results: SearchResults) -> list[Event]:
    return [event for tweet in reversed(results["statuses"]) for event in _read(tweet)]  # Oldest first.


TWEET = Format("Twitter v1.1", Tweet, _read, lambda record: "user" in record or "id_str" in record)
RESULTS = Format("Twitter v1.1", SearchResults, _read_results, lambda record: bool(record.get("statuses")))
