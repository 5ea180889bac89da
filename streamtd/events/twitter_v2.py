"""X API v2: stream messages, pages with `includes`, and twarc's flattened tweets."""

from collections.abc import Mapping
from typing import Annotated, Any, Required

from pydantic import AliasChoices, AliasPath, Field
from typing_extensions import TypedDict

from streamtd.events.columns import EMBEDDED, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import Event, Format, post
from streamtd.events.fields import Id, Many, OptionalId, Scoped, Some, Tag, Time
from streamtd.events.times import milliseconds
from streamtd.events.tweets import Entities, features, is_placeholder, time_in_id, under_first_id, words

# The first that is present decides.
_KINDS = {"retweeted": REPOST, "reposted": REPOST, "replied_to": REPLY, "quoted": QUOTE}


def _renamed(name: str, *rest: str | int) -> list[AliasPath]:
    """A path as it was, and as it is since X renamed tweets to posts."""
    newer = (step.replace("tweet", "post") if isinstance(step, str) else step for step in rest)
    return [AliasPath(name, *rest), AliasPath(name.replace("tweet", "post"), *newer)]


def _at(name: str, *rest: str | int) -> Any:
    return Field(validation_alias=AliasChoices(*_renamed(name, *rest)))


def _fullest(name: str) -> AliasChoices:
    return AliasChoices(*_renamed("note_tweet", name), name)


_AuthorId = Annotated[Id, Field(validation_alias=AliasChoices("author_id", AliasPath("author", "id")))]
_Text = Annotated[str, Field(validation_alias=_fullest("text"))]


class _Common(Scoped, total=False):
    id: Required[Id]
    created_at: Time
    lang: Tag
    withheld: Annotated[bool | None, Field(validation_alias=AliasPath("withheld", "copyright"))]
    protected: Annotated[bool | None, Field(validation_alias=AliasPath("author", "protected"))]
    entities: Annotated[Entities | None, Field(validation_alias=_fullest("entities"))]
    media_keys: Annotated[Many[str] | None, Field(validation_alias=AliasPath("attachments", "media_keys"))]
    first_id: Annotated[OptionalId, _at("edit_history_tweet_ids", 0)]
    referenced_tweets: Annotated["Many[Mention] | None", _at("referenced_tweets")]


class Mention(_Common, total=False):
    """A tweet that another refers to: a bare id, or all of it in `includes` and once flattened."""

    type: str
    author_id: _AuthorId
    text: _Text


class Tweet(_Common):
    author_id: _AuthorId
    text: _Text


class User(TypedDict, total=False):
    id: Any
    protected: bool | None
    data: "User"  # The Activity stream may wrap one.


class Includes(TypedDict, total=False):
    tweets: Annotated[Many[Mention], _at("tweets")]
    users: Many[User] | None


class _Response(Scoped, total=False):
    includes: Includes | None


class Message(_Response):
    data: Tweet


class Page(_Response):
    data: Some[Tweet]


def read_tweets(tweets: list[Tweet], includes: Includes | None) -> list[Event]:
    return _Thread(tweets, includes or {}).events


class _Thread:
    """The tweets of one payload, each given once and after whatever it refers to."""

    _DEPTH = 8  # A page can hold a long chain of replies. Those left out here follow in their own turn.

    def __init__(self, tweets: list[Tweet], includes: Includes) -> None:
        self.events: list[Event] = []
        self._main = {tweet["id"]: tweet for tweet in tweets}
        self._included = {tweet["id"]: tweet for tweet in includes.get("tweets", ())}
        self._protected = _protected_ids(users) if (users := includes.get("users")) else set()
        self._seen: set[str] = set()
        for tweet in sorted(tweets, key=_time) if len(tweets) > 1 else tweets:
            self._add(tweet, 0)

    def _add(self, tweet: Tweet | Mention, depth: int) -> None:
        post_id = tweet["id"]
        if post_id in self._seen:
            return
        self._seen.add(post_id)
        hidden = tweet.get("protected") or tweet.get("withheld") or tweet["author_id"] in self._protected
        if hidden or is_placeholder(tweet["text"]):
            return  # As it has been seen, no retweet's text stands in for it.
        parents = {}
        for mention in tweet.get("referenced_tweets") or ():
            parents[mention.get("type")] = mention["id"]
            target = self._main.get(mention["id"]) or self._included.get(mention["id"], mention)
            if depth < self._DEPTH and "text" in target and "author_id" in target:
                self._add(target, depth + 1)
        how = next(filter(parents.__contains__, _KINDS), None)
        kind, parent = (_KINDS[how], parents[how]) if how else (ORIGINAL, "")
        text, flags = "", 0 if post_id in self._main else EMBEDDED
        if not (kind == REPOST and parent in self._seen):
            text, media = words(tweet["text"], tweet.get("entities")), bool(tweet.get("media_keys"))
            flags |= features(text, tweet.get("entities"), media, post_id, parents.get("quoted", ""))
        first_id = tweet.get("first_id") or post_id
        event = post(
            kind, flags, first_id, tweet["author_id"], parent, "", _time(tweet), text, tweet.get("lang")
        )
        self.events += under_first_id(event, post_id)


def _protected_ids(users: list[User]) -> set[str]:
    return {
        str(user.get("id")) for wrapper in users if (user := wrapper.get("data", wrapper)).get("protected")
    }


def _time(tweet: Tweet | Mention) -> int:
    """`created_at` comes only on request, but an id holds the time as well."""
    if "created_at" in tweet:
        return milliseconds(tweet["created_at"])
    if (time := time_in_id(tweet["id"])) is None:
        raise ValueError("created_at: Field required")
    return time


def _holds_tweet(data: Any) -> bool:
    return isinstance(data, dict) and ("text" in data or "author_id" in data)


def _resembles_page(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), list) and any(map(_holds_tweet, record["data"]))


MESSAGE = Format(
    "X v2",
    Message,
    lambda message: read_tweets([message["data"]], message.get("includes")),
    lambda record: _holds_tweet(record.get("data")),
)
PAGE = Format("X v2", Page, lambda page: read_tweets(page["data"], page.get("includes")), _resembles_page)
TWEET = Format(
    "X v2",
    Tweet,
    lambda tweet: read_tweets([tweet], None),
    lambda record: "author_id" in record or isinstance(record.get("author"), dict),
)
