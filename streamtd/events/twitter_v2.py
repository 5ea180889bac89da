"""X API v2: stream messages, pages with `includes`, twarc's flattened tweets, and compliance notices."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Required

from pydantic import AliasChoices, AliasPath, Field

from streamtd.events.columns import EMBEDDED, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import Event, Format, delete, edit, post, unescape
from streamtd.events.fields import Id, Many, OptionalId, Scoped, Tag, Time
from streamtd.events.times import milliseconds
from streamtd.events.tweets import Entities, features, with_edit

# The first that is present decides.
_KINDS = {"retweeted": REPOST, "reposted": REPOST, "replied_to": REPLY, "quoted": QUOTE}
_SNOWFLAKE_EPOCH = 1_288_834_974_657
_SNOWFLAKES = range(10**14, 2**63)  # Smaller ids were serial numbers.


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


class _Response(Scoped, total=False):
    included: Annotated[Many[Mention], _at("includes", "tweets")]


class Message(_Response):
    data: Tweet


class Page(_Response):
    data: Many[Tweet]


class Deletion(Scoped):
    id: Annotated[Id, Field(validation_alias=AliasPath("data", "delete", "tweet", "id"))]


class Edit(Scoped):
    id: Annotated[Id, Field(validation_alias=AliasPath("data", "tweet_edit", "tweet", "id"))]
    first_id: Annotated[Id, Field(validation_alias=AliasPath("data", "tweet_edit", "initial_tweet_id"))]


class BatchResult(Scoped, total=False):
    id: Required[Id]
    action: Required[Literal["delete"]]
    reason: str | None


class _Thread:
    """The tweets of one payload, each given once and after whatever it refers to."""

    _DEPTH = 8  # A page can hold a long chain of replies. Those left out here follow in their own turn.

    def __init__(self, tweets: list[Tweet], included: list[Mention]) -> None:
        self.events: list[Event] = []
        self._main = {tweet["id"]: tweet for tweet in tweets}
        self._included = {tweet["id"]: tweet for tweet in included}
        self._seen: set[str] = set()
        for tweet in sorted(tweets, key=_time):
            self._add(tweet, 0)

    def _add(self, tweet: Tweet | Mention, depth: int) -> None:
        post_id = tweet["id"]
        if post_id in self._seen:
            return
        self._seen.add(post_id)
        parents = {}
        for mention in tweet.get("referenced_tweets") or ():
            parents[mention.get("type")] = mention["id"]
            target = self._main.get(mention["id"]) or self._included.get(mention["id"], mention)
            if depth < self._DEPTH and "text" in target and "author_id" in target:
                self._add(target, depth + 1)
        kind, parent = next(((_KINDS[how], parents[how]) for how in _KINDS if how in parents), (ORIGINAL, ""))
        text, flags = "", 0 if post_id in self._main else EMBEDDED
        if not (kind == REPOST and parent in self._seen):
            text, media = unescape(tweet["text"]), bool(tweet.get("media_keys"))
            flags |= features(text, tweet.get("entities"), media, post_id, parents.get("quoted", ""))
        first_id = tweet.get("first_id") or post_id
        first_version = post(
            kind, flags, first_id, tweet["author_id"], parent, "", _time(tweet), text, tweet.get("lang")
        )
        self.events += with_edit(first_version, post_id)


def _time(tweet: Tweet | Mention) -> int:
    """`created_at` comes only on request, but an id holds the time as well."""
    if "created_at" in tweet:
        return milliseconds(tweet["created_at"])
    if not (tweet["id"].isdecimal() and len(tweet["id"]) < 20 and int(tweet["id"]) in _SNOWFLAKES):
        raise ValueError("created_at: Field required")
    return (int(tweet["id"]) >> 22) + _SNOWFLAKE_EPOCH


def _read_batch_result(result: BatchResult) -> list[Event]:
    return (
        [] if result.get("reason") == "scrub_geo" else [delete(result["id"])]
    )  # Only the place is withdrawn.


def _holds_tweet(data: Any) -> bool:
    return isinstance(data, dict) and ("text" in data or "author_id" in data)


def _resembles_page(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), list) and any(map(_holds_tweet, record["data"]))


def _has_notice(record: Mapping[str, Any], name: str) -> bool:
    return isinstance(record.get("data"), dict) and name in record["data"]


MESSAGE = Format(
    "X v2",
    Message,
    lambda message: _Thread([message["data"]], message.get("included", [])).events,
    lambda record: _holds_tweet(record.get("data")),
)
PAGE = Format(
    "X v2", Page, lambda page: _Thread(page["data"], page.get("included", [])).events, _resembles_page
)
TWEET = Format(
    "X v2",
    Tweet,
    lambda tweet: _Thread([tweet], []).events,
    lambda record: "author_id" in record or isinstance(record.get("author"), dict),
)
DELETION = Format(
    "X v2", Deletion, lambda notice: [delete(notice["id"])], lambda record: _has_notice(record, "delete")
)
EDITING = Format(
    "X v2",
    Edit,
    lambda notice: [edit(notice["id"], notice["first_id"])],
    lambda record: _has_notice(record, "tweet_edit"),
)
BATCH_RESULT = Format(
    "X v2", BatchResult, _read_batch_result, lambda record: record.get("action") == "delete"
)
