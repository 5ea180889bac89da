"""One event, as every format hands it to the decoder, and the rules for posts that all formats share."""

import html
import re
from collections.abc import Callable, Mapping
from typing import Any, Final, NamedTuple

from streamtd.events.columns import ALIAS, DELETE, ECHO, ERASE, FOLLOW, NO_TIME, ORIGINAL, REPOST

# Kind, flags, id, author, parent, assertion, time, text, language tag. A plain tuple: one is made for every event.
# Only an edited version has a tenth item, the time of the edit, and EDITED_MARK on its kind to say so.
Event = tuple[int, int, str, str, str, str, int, str, str | None, *tuple[int, ...]]
KIND: Final = 0
FLAGS: Final = 1
ID: Final = 2
AUTHOR: Final = 3
PARENT: Final = 4
ASSERTION: Final = 5
TIME: Final = 6
TEXT: Final = 7
LANGUAGE: Final = 8
EDITED: Final = 9
EDITED_MARK: Final = 0x80


class Format(NamedTuple):
    name: str
    schema: Any  # Declares only the fields that `read` needs.
    read: Callable[[Any], list[Event]]  # No events for a notice. Raises ValueError with the reason.
    resembles: Callable[[Mapping[str, Any]], bool]  # Whether a parsed record may be meant as this format.


LINK = re.compile(r"https?://\S")

# Without a colon to end it, a handle is ASCII: in Chinese the text follows with no space.
_HANDLE = r"@(?:[\w.@-]{1,100}(?=[:：])|(?a:\w{1,100}(?:[.@-]\w{1,100}){0,5}))"
_RELAY_PREFIX = re.compile(rf"(?:\s*(?:[\"“]?(?i:RT|MT):? ?{_HANDLE} ?[:：]?|[\"“]{_HANDLE}:)){{1,20}}\s*")
_RELAY_INSIDE = re.compile(rf"\b(?:RT|MT):? ?@\w|[\"“]{_HANDLE}:")
_ENTITY = re.compile(r"&#?\w{1,10};")


def post(
    kind: int,
    flags: int,
    post_id: str,
    author: str,
    parent: str,
    assertion: str,
    time: int,
    text: str,
    language: str | None,
) -> Event:
    """A post, marked as an echo if only its text shows that it was relayed."""
    if parent == post_id:
        raise ValueError("a post cannot be its own parent")
    if "@" in text and kind in (ORIGINAL, REPOST):
        prefix = _RELAY_PREFIX.match(text)
        if kind == ORIGINAL and (prefix or _RELAY_INSIDE.search(text)):
            flags |= ECHO
        if prefix:
            text = text[prefix.end() :]
    return kind, flags, post_id, author, parent, assertion, time, text, language


def edited(version: Event, time: int) -> Event:
    """A post as the version that replaced the one before at `time`."""
    return version[KIND] | EDITED_MARK, *version[FLAGS:EDITED], time


def alias(new_id: str, first_id: str) -> Event:
    return ALIAS, 0, new_id, "", first_id, "", NO_TIME, "", None


def delete(post_id: str) -> Event:
    return DELETE, 0, post_id, "", "", "", NO_TIME, "", None


def erase(author: str, time: int = NO_TIME, flags: int = 0) -> Event:
    return ERASE, flags, "", author, "", "", time, "", None


def follow(follower: str, followee: str) -> Event:
    return FOLLOW, 0, followee, follower, "", "", NO_TIME, "", None


def unescape(text: str) -> str:
    """Turn HTML entities into characters. Only complete ones: "?a=1&copy=2" is part of a link."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
