"""X's compliance notices, of both versions: posts and accounts that may no longer be shown.

Verdicts are not published country by country, so what is withheld in one country goes altogether.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import AliasChoices, AliasPath, Field

from streamtd.events.columns import EMBEDDED, NO_TIME
from streamtd.events.event import Event, Format, alias, delete, erase
from streamtd.events.fields import Id, Scoped, Time
from streamtd.events.times import milliseconds

_POST_NOTICES = ("delete", "drop", "withheld", "status_withheld")
_USER_NOTICES = ("user_delete", "user_suspend", "user_protect", "user_withheld")
_USER_REASONS = ("deleted", "deactivated", "suspended", "protected")


def _within(notices: tuple[str, ...], *paths: str) -> Any:
    """The first of these dotted paths that is there, with a notice's name in place of the star."""
    choices = (AliasPath(*path.replace("*", name).split(".")) for name in notices for path in paths)
    return Field(validation_alias=AliasChoices(*choices))


class PostNotice(Scoped):
    id: Annotated[
        Id,
        _within(
            _POST_NOTICES,
            "*.status.id_str",
            "*.status.id",
            "data.*.tweet.id",
            "data.*.post.id",
            "status_*.id_str",  # The public stream's status_withheld has no `status` round its id.
            "status_*.id",
        ),
    ]


class UserNotice(Scoped):
    id: Annotated[
        Id, _within(_USER_NOTICES, "data.*.user.id", "*.user.id_str", "*.user.id", "*.id_str", "*.id")
    ]
    time: NotRequired[Annotated[Time, _within(_USER_NOTICES, "data.*.event_at", "*.timestamp_ms")]]


class Edit(Scoped):
    """It names the new version, but has no text."""

    id: Annotated[Id, Field(validation_alias=AliasPath("data", "tweet_edit", "tweet", "id"))]
    first_id: Annotated[Id, Field(validation_alias=AliasPath("data", "tweet_edit", "initial_tweet_id"))]


class BatchResult(Scoped, total=False):
    id: Required[Id]
    action: Required[Literal["delete"]]
    reason: str | None


def _read_user_notice(notice: UserNotice) -> list[Event]:
    return [erase(notice["id"], milliseconds(notice["time"]) if "time" in notice else NO_TIME)]


def _read_batch_result(result: BatchResult) -> list[Event]:
    if result.get("reason") == "scrub_geo":  # Only the place is withdrawn.
        return []
    # A result doesn't say whether its job listed posts or users, so the id is taken as both.
    as_user = [erase(result["id"], NO_TIME, EMBEDDED)] if result.get("reason") in _USER_REASONS else []
    return [delete(result["id"]), *as_user]


def _names(record: Mapping[str, Any], *notices: str) -> bool:
    holder = record["data"] if isinstance(record.get("data"), dict) else record
    return "id" not in holder and not holder.keys().isdisjoint(notices)


_NAME = "X compliance"
POST_NOTICE = Format(
    _NAME, PostNotice, lambda notice: [delete(notice["id"])], lambda record: _names(record, *_POST_NOTICES)
)
USER_NOTICE = Format(_NAME, UserNotice, _read_user_notice, lambda record: _names(record, *_USER_NOTICES))
EDITING = Format(
    _NAME,
    Edit,
    lambda notice: [alias(notice["id"], notice["first_id"])],
    lambda record: _names(record, "tweet_edit"),
)
BATCH_RESULT = Format(_NAME, BatchResult, _read_batch_result, lambda record: record.get("action") == "delete")
