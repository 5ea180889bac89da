"""Small payloads of each format, and a plain view of what they decode to."""

import json
from types import SimpleNamespace

from streamtd.events.decoder import Decoder
from streamtd.events.limits import Limits

WHEN = "2014-10-22T13:56:00Z"
WHEN_MS = 1_413_986_160_000


def own(id="1", **fields):
    return {"id": id, "author": "u7", "created_at": WHEN, **fields}


def tweet(id=1, text="Bridge is down", **fields):
    created_at = "Wed Oct 22 13:56:00 +0000 2014"
    user = {"id": 70, "id_str": "70"}
    return {"created_at": created_at, "id": id, "id_str": str(id), "text": text, "user": user, **fields}


def tweet_v2(id="1", text="Bridge is down", **fields):
    return {"id": id, "text": text, "author_id": "70", "created_at": WHEN, **fields}


def commit(collection, operation="create", **record):
    body = {"operation": operation, "collection": f"app.bsky.{collection}", "rkey": "k"}
    if operation != "delete":
        body["record"] = {"createdAt": WHEN, **record}
    return {"did": "did:plc:a", "time_us": WHEN_MS * 1000 + 2_000_000, "kind": "commit", "commit": body}


def frame(kind, **fields):
    """Of Jetstream's second version."""
    name = f"network.bsky.jetstream.subscribeEvents#{kind}"
    return {"$type": "message", "payload": {"$type": name, "did": "did:plc:a", "time": WHEN, **fields}}


def status(id="1", content="<p>Bridge is down</p>", **fields):
    account = {"id": "5", "acct": "ann", "url": "https://town.example/@ann"}
    return {"id": id, "created_at": WHEN, "account": account, "content": content, "reblog": None, **fields}


def encode(payload):
    return payload if payload is None or isinstance(payload, bytes) else json.dumps(payload).encode()


def decode(*payloads, scopes=None, **limits):
    return Decoder(Limits(**limits)).decode(list(map(encode, payloads)), scopes)


def listed(events):
    columns = zip(events.rows.tolist(), events.ids, events.authors, events.texts, strict=True)
    return [
        SimpleNamespace(**dict(zip(events.rows.dtype.names, row, strict=True)) | names)
        for row, *strings in columns
        for names in [dict(zip(("id", "author", "text"), strings, strict=True))]
    ]


def events_of(*payloads):
    decoded = decode(*payloads)
    assert decoded.rejected == []
    return listed(decoded.scopes["default"])


def only(payload):
    (event,) = events_of(payload)
    return event


def reason(payload, **limits):
    decoded = decode(payload, **limits)
    assert (decoded.scopes, decoded.skipped) == ({}, 0)
    ((_, why),) = decoded.rejected
    return why
