"""Small streams, written by hand in a test."""

from datetime import UTC, datetime, timedelta

from streamtd.window.clock import LEAP_QUORUM

START = datetime(2014, 10, 22, tzinfo=UTC)
BRIDGE = "The bridge on Harbour Road has collapsed into the river"
FIRE = "A large fire is burning at the central grain warehouse"


def post(identifier, author=None, hours=0, text=None, **fields):
    created_at = (START + timedelta(hours=hours)).isoformat()
    event = {
        "id": str(identifier),
        "author": author or f"by-{identifier}",
        "created_at": created_at,
        **fields,
    }
    return event | ({"text": text} if text is not None else {})


def story(name, text, reposts=2, hours=0, **fields):
    """A post and its reposts, each by an account of its own."""
    copies = [post(f"{name}-{n}", hours=hours, repost_of=name, **fields) for n in range(reposts)]
    return [post(name, hours=hours, text=text, **fields), *copies]


def chatter(hours, accounts=LEAP_QUORUM, **fields):
    """Enough accounts to move the clock to this hour, saying nothing that gets a verdict."""
    return [post(f"tick-{hours}-{n}", hours=hours, **fields) for n in range(accounts)]


def delete(identifier):
    return {"type": "delete", "id": str(identifier)}


def erase(author):
    return {"type": "erase", "author": author}


def follow(follower, followee):
    return {"type": "follow", "follower": follower, "followee": followee}


def edited(original, text, minutes=1):
    at = datetime.fromisoformat(original["created_at"]) + timedelta(minutes=minutes)
    return original | {"text": text, "edited_at": at.isoformat()}
