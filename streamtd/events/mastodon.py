"""Mastodon: statuses, bare or inside a message of the streaming API."""

import re
from typing import Annotated, Any, Required

from pydantic import AliasChoices, AliasPath, Field, TypeAdapter
from typing_extensions import TypedDict

from streamtd.events.columns import EMBEDDED, HAS_MEDIA, HAS_URL, ORIGINAL, QUOTE, REPLY, REPOST
from streamtd.events.event import Event, Format, delete, post, unescape
from streamtd.events.fields import Id, Many, OptionalId, Scoped, Tag, Time, Unread
from streamtd.events.lenient import mend, parse
from streamtd.events.times import milliseconds

# Servers reduce `content` to a few plain tags, with every other "<" and ">" escaped.
_TAG = re.compile(r"<[^<>]*>")
_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h\d)\b[^<>]*>")
_ANCHOR = re.compile(r"<a\s[^<>]*>(?:<span[^<>]*>)?([@#]?)")
_QUOTE_FALLBACK = re.compile(r'<(p|span) class="quote-inline">.{0,1000}?</a>', re.DOTALL)  # "RE: <link>"
_HOST = re.compile(r"https?://([^/]+)")

_QUOTED_ID = AliasChoices(AliasPath("quote", "quoted_status_id"), AliasPath("quote", "quoted_status", "id"))


class Account(TypedDict, total=False):
    acct: Required[Id]
    url: str | None


class Status(Scoped, total=False):
    id: Required[Id]
    account: Required[Account]
    created_at: Required[Time]
    content: Required[str | None]
    spoiler_text: str | None
    language: Tag
    visibility: str | None
    in_reply_to_id: OptionalId
    media_attachments: Many[Unread] | None
    reblog: "Status | None"
    quoted: Annotated["Status | None", Field(validation_alias=AliasPath("quote", "quoted_status"))]
    quoted_id: Annotated[OptionalId, Field(validation_alias=_QUOTED_ID)]


class Message(Scoped, total=False):
    event: Required[str]
    payload: Required[Any]


_STATUS = TypeAdapter(Status)
_ID = TypeAdapter[str](Id)


def _read(status: Status, flags: int = 0) -> list[Event]:
    if status.get("visibility") == "direct":  # A private message must not become the text of a verdict.
        return []
    boosted = status.get("reblog")
    carried = boosted or status.get("quoted")
    events = _read(carried, EMBEDDED) if carried else []
    if boosted:
        kind, parent = REPOST, boosted["id"]
    elif parent := status.get("in_reply_to_id") or "":
        kind = REPLY
    else:
        parent = status.get("quoted_id") or ""
        kind = QUOTE if parent else ORIGINAL
    text = ""
    if not boosted:
        markup = _QUOTE_FALLBACK.sub("", status["content"] or "")
        text = unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip() or status.get("spoiler_text") or ""
        linked = "" in _ANCHOR.findall(markup)  # Mentions and tags are anchors too.
        flags |= HAS_URL * linked | HAS_MEDIA * bool(status.get("media_attachments"))
    author, time = _address(status["account"]), milliseconds(status["created_at"])
    return [*events, post(kind, flags, status["id"], author, parent, "", time, text, status.get("language"))]


def _address(account: Account) -> str:
    """name@server, which is the same on every server, as an account's numeric id is not."""
    host = _HOST.match(account.get("url") or "")
    return f"{account['acct']}@{host[1]}" if host and "@" not in account["acct"] else account["acct"]


def _read_message(message: Message) -> list[Event]:
    payload = message["payload"]
    if message["event"] == "delete":
        return [delete(_ID.validate_python(payload))]
    if message["event"] not in ("update", "status.update"):
        return []
    if isinstance(payload, str):  # JSON inside a string, as the server sends it.
        return _read(_STATUS.validate_json(mend(parse(payload.encode()))))
    return _read(_STATUS.validate_python(payload))


STATUS = Format("Mastodon", Status, _read, lambda record: "account" in record)
MESSAGE = Format("Mastodon", Message, _read_message, lambda record: "event" in record and "payload" in record)
