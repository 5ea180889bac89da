"""Mastodon and servers with its API: statuses, bare or inside a message of the streaming API."""

import re
from typing import Annotated, Any, Literal, Required, cast, get_args

from pydantic import AliasChoices, AliasPath, Field, TypeAdapter
from typing_extensions import TypedDict

from streamtd.events.cards import with_title
from streamtd.events.columns import EMBEDDED, HAS_MEDIA, HAS_URL, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import Event, Format, delete, edited, post, unescape
from streamtd.events.fields import Id, Many, OptionalId, OptionalTime, Scoped, Tag, Time, Unread
from streamtd.events.lenient import mend, parse
from streamtd.events.times import milliseconds

# Servers reduce `content` to a few plain tags, with every other "<" and ">" escaped.
_TAG = re.compile(r"<[^<>]*>")
_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h\d)\b[^<>]*>")
_ANCHOR = re.compile(r"<a\s[^<>]*>(?:<span[^<>]*>)?([@#]?)")
_QUOTE_FALLBACK = re.compile(r'<(p|span) class="quote-inline">.{0,1000}?</a>', re.DOTALL)  # "RE: <link>"
_HOST = re.compile(r"https?://([^/]+)")

_OPEN = (None, "public", "unlisted")  # Servers add narrower circles of their own, such as "local" and "list".
_Event = Literal["update", "status.update", "delete"]

# Mastodon wraps a quoted status. Akkoma gives it bare, and Pleroma under a key of its own.
_QUOTED = AliasChoices(AliasPath("quote", "quoted_status"), AliasPath("pleroma", "quote"), "quote")
_QUOTED_ID = AliasChoices(
    AliasPath("quote", "quoted_status_id"), "quote_id", AliasPath("pleroma", "quote_id")
)


class Account(TypedDict, total=False):
    acct: Required[Id]
    url: str | None


class Stub(TypedDict, total=False):
    """A quote that comes without the status it quotes."""

    id: OptionalId


class Status(Scoped, total=False):
    id: Required[Id]
    account: Required[Account]
    created_at: Required[Time]
    edited_at: OptionalTime
    content: Required[str | None]
    spoiler_text: str | None
    language: Tag
    visibility: str | None
    local_only: bool | None
    title: Annotated[Tag, Field(validation_alias=AliasPath("card", "title"))]
    in_reply_to_id: OptionalId
    media_attachments: Many[Unread] | None
    reblog: "Status | None"
    quoted: Annotated["Status | Stub | None", Field(validation_alias=_QUOTED, union_mode="left_to_right")]
    quoted_id: Annotated[OptionalId, Field(validation_alias=_QUOTED_ID)]


class Message(Scoped, total=False):
    event: Required[_Event]
    payload: Required[Any]


_STATUS = TypeAdapter(Status)
_ID = TypeAdapter[str](Id)


def _read(status: Status, flags: int = 0) -> list[Event]:
    if status.get("visibility") not in _OPEN or status.get("local_only"):
        return []
    boosted = status.get("reblog")
    carried = boosted or status.get("quoted")
    events = _read(cast(Status, carried), EMBEDDED) if carried and "account" in carried else []
    if boosted:
        kind, parent = REPOST, boosted["id"]
    elif parent := status.get("in_reply_to_id") or "":
        kind = REPLY
    else:
        parent = status.get("quoted_id") or (carried and carried.get("id")) or ""
        kind = QUOTE if parent else ORIGINAL
    text = ""
    if not boosted:
        markup = _QUOTE_FALLBACK.sub("", status["content"] or "")
        text = unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()
        text = with_title(text, status.get("title"))
        if warning := status.get("spoiler_text"):
            text = f"{warning}\n{text}".strip()
        linked = "" in _ANCHOR.findall(markup)  # Mentions and tags are anchors too.
        flags |= HAS_URL * linked | HAS_MEDIA * bool(status.get("media_attachments"))
    author, time = _address(status["account"]), milliseconds(status["created_at"])
    event = post(kind, flags, status["id"], author, parent, "", time, text, status.get("language"))
    if edited_at := status.get("edited_at"):
        event = edited(event, milliseconds(edited_at, "edited_at"))
    return [*events, event]


def _address(account: Account) -> str:
    """name@server, which is the same on every server, as an account's numeric id is not."""
    name = account["acct"]
    host = "@" not in name and _HOST.match(account.get("url") or "")
    return f"{name}@{host[1]}" if host else name


def _read_message(message: Message) -> list[Event]:
    payload = message["payload"]
    if message["event"] == "delete":
        return [delete(_ID.validate_python(payload))]
    if isinstance(payload, str):  # JSON inside a string, as the server sends it.
        return _read(_STATUS.validate_json(mend(parse(payload.encode()))))
    return _read(_STATUS.validate_python(payload))


STATUS = Format("Mastodon", Status, _read, lambda record: "account" in record)
MESSAGE = Format(
    "Mastodon",
    Message,
    _read_message,
    lambda record: record.get("event") in get_args(_Event) and "payload" in record,
)
