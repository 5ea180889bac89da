"""Bluesky's Jetstream, in both versions: commits and changes of an account's status."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from streamtd.events.bluesky import Commit, read_commit
from streamtd.events.event import Event, Format, erase
from streamtd.events.fields import Id, Scoped, Time
from streamtd.events.times import milliseconds

_OUT_OF_STEP = ("desynchronized", "throttled")  # The relay's trouble, and no wish of the account's.


class Account(TypedDict):
    active: bool
    status: NotRequired[str | None]


class Message(Scoped):
    did: Id
    time_us: int
    kind: NotRequired[str]
    commit: NotRequired[Commit | None]
    account: NotRequired[Account | None]


class _Payload(TypedDict):
    did: Id
    time: Time


class CommitPayload(_Payload, Commit):
    kind: Annotated[Literal["network.bsky.jetstream.subscribeEvents#commit"], Field(validation_alias="$type")]


class AccountPayload(_Payload):
    kind: Annotated[
        Literal["network.bsky.jetstream.subscribeEvents#account"], Field(validation_alias="$type")
    ]
    account: Account


class CommitFrame(Scoped):
    payload: CommitPayload


class AccountFrame(Scoped):
    payload: AccountPayload


def _read_message(message: Message) -> list[Event]:
    if commit := message.get("commit"):
        return read_commit(message["did"], commit, message["time_us"])
    if account := message.get("account"):
        return _read_account(message["did"], account, message["time_us"])
    if message.get("kind") != "identity":
        raise ValueError("commit: Field required")
    return []


def _read_account(did: str, account: Account, time: str | float) -> list[Event]:
    return (
        [] if account["active"] or account.get("status") in _OUT_OF_STEP else [erase(did, milliseconds(time))]
    )


def _read_commit_frame(frame: CommitFrame) -> list[Event]:
    payload = frame["payload"]
    return read_commit(payload["did"], payload, payload["time"])


def _read_account_frame(frame: AccountFrame) -> list[Event]:
    payload = frame["payload"]
    return _read_account(payload["did"], payload["account"], payload["time"])


def frame_kind(payload: object) -> str:
    """What a version 2 payload calls itself, such as "commit". Empty for anything else."""
    match payload:
        case {"$type": str(name)} if name.startswith("network.bsky.jetstream.subscribeEvents#"):
            return name.partition("#")[2]
    return ""


MESSAGE = Format("Bluesky", Message, _read_message, lambda record: "did" in record)
COMMIT_FRAME = Format(
    "Bluesky", CommitFrame, _read_commit_frame, lambda record: frame_kind(record.get("payload")) == "commit"
)
ACCOUNT_FRAME = Format(
    "Bluesky",
    AccountFrame,
    _read_account_frame,
    lambda record: frame_kind(record.get("payload")) == "account",
)
