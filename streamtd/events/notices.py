"""The platforms' notices that hold nothing to count. No other record is skipped unread."""

from collections.abc import Mapping
from typing import Any

from streamtd.events.jetstream import frame_kind
from streamtd.events.twitter_activity import event_type

# fmt: off
_ABOUT_THE_STREAM = frozenset({
    "limit", "disconnect", "warning", "control", "info", "friends", "friends_str", "search_metadata",
    "meta", "errors", "error", "connection_issue", "title", "detail", "type", "status",
})
_OF_NO_CONSEQUENCE = frozenset({
    "scrub_geo", "undrop", "user_undelete", "user_unprotect", "user_unsuspend", "user_profile_modification",
})
_MASTODON_EVENTS = frozenset({
    "notification", "notifications_merged", "conversation", "filters_changed", "encrypted_message", "marker",
    "announcement", "announcement.reaction", "announcement.delete",
})
_ACTIVITIES = frozenset({
    "profile", "like", "follow", "dm", "chat", "mute", "block", "spaces", "broadcast", "news", "oauth",
})
# fmt: on
_ADDED_BY_COLLECTORS = ("scope", "__twarc")
_TEXT_KEYS = ("text", "full_text", "content")


def is_notice(whole: Mapping[str, Any]) -> bool:
    record = {key: value for key, value in whole.items() if key not in _ADDED_BY_COLLECTORS}
    match record:
        case {"event": str(name), **rest} if rest.keys() <= {"stream", "payload"}:
            return name in _MASTODON_EVENTS or name.startswith("pleroma:")
        case {"event": str(), "source": {"screen_name": _}, "target": {"screen_name": _}}:
            return True  # A like or the like, on Twitter's user stream.
        case {"$type": "message", "payload": payload}:
            return frame_kind(payload) in ("identity", "sync", "info")
        case {"$type": "error", "error": str()}:
            return True
        case (
            {"direct_message": {}}
            | {"delete": {"favorite": {}} | {"direct_message": {}}}
            | {"tweet_edit": {}}
        ):
            return len(record) == 1
        case {"data": {"event_type": _}}:
            name = event_type(record)
            return name.partition(".")[0] in _ACTIVITIES and name != "follow.follow"
        case {"data": data, **rest} | {"statuses": [] as data, **rest}:
            if data:
                rest.pop("includes", None)  # Users come with their pinned posts.
            return _is_postless(data) and _is_about_the_stream(rest)
    return _is_of_no_consequence(record) or (_names_a_notice(record) and _is_about_the_stream(record))


def place_of_post(record: Mapping[str, Any]) -> str | None:
    """The key under which something like a post lies, however deep."""
    return next((key for key, value in record.items() if _holds_post(value)), None)


def _is_postless(data: Any) -> bool:
    """Whether the `data` of an X response is nothing, counts, users or a harmless notice."""
    items = data if isinstance(data, list) else [] if data is None else [data]
    return all(
        isinstance(item, dict)
        and (_is_of_no_consequence(item) or "tweet_count" in item or item.keys() >= {"username", "name"})
        and not _holds_post(item)
        for item in items
    )


def _is_of_no_consequence(record: Mapping[str, Any]) -> bool:
    return len(record) == 1 and record.keys() <= _OF_NO_CONSEQUENCE


def _names_a_notice(record: Mapping[str, Any]) -> bool:
    return bool(record.keys() - {"title", "type", "status"})  # Those only ever accompany an error's detail.


def _is_about_the_stream(record: Mapping[str, Any]) -> bool:
    return record.keys() <= _ABOUT_THE_STREAM and not _holds_post(record)


def _holds_post(value: Any) -> bool:
    if isinstance(value, dict):
        is_post = value.keys() >= {"id", "author"} or any(
            isinstance(value.get(key), str) for key in _TEXT_KEYS
        )
        return is_post or any(map(_holds_post, value.values()))
    return isinstance(value, list) and any(map(_holds_post, value))
