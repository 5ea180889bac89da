"""Fields that are not read, yet look like a post's text or parent."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from streamtd.events.own import Post

_POST = "(?:status|tweet|post|message|comment)"
_ID = f"{_POST}?(?:id(?:str)?|uri)"
_NAMES = {
    "text": rf"(?:{_POST}|full|raw|clean|rendered|self)?(?:text|body|content)|tweet|message|caption|msg",
    "reply_to": rf"(?:referencedtweets|in)?repl(?:y|ied)(?:to{_POST}?|(?:to|parent){_ID})",
    "repost_of": rf"(?:referencedtweets)?(?:retweet|repost|reblog)(?:ed)?(?:of|from|(?:of|from)?{_ID})",
    "quote_of": rf"(?:referencedtweets)?quoted?(?:of)?{_ID}",
}
_PARENTS = ("reply_to", "repost_of", "quote_of")
_ANY_PARENT = rf"parent(?:{_ID})?"
_PROSE = re.compile(r"(?:[^\W\d_]{2,20}[,.:!?]? ){4}|[\u3040-\u9fff]{8}")


def misnamed(samples: Mapping[str, Any], present: Collection[str]) -> list[tuple[str, str]]:
    """Each such field and the name it would need, given a value of each, and the names that are in use."""
    wanted = {name: pattern for name, pattern in _NAMES.items() if name not in present}
    if all(name in wanted for name in _PARENTS):
        wanted["reply_to, repost_of or quote_of"] = _ANY_PARENT
    if "assertion" in present:  # Posts count without a text.
        wanted.pop("text", None)
    unread = {field: value for field, value in samples.items() if value and field not in Post.__annotations__}
    found = [
        (field, name)
        for field in unread
        for name, pattern in wanted.items()
        if re.fullmatch(pattern, re.sub(r"[\W_]+", "", field.lower()))
    ]
    if "text" in wanted and all(name != "text" for _, name in found):
        found += [(field, "text") for field, value in unread.items() if _PROSE.search(str(value)[:500])][:1]
    return found


def advice(found: list[tuple[str, str]], noun: str) -> str:
    return "; ".join(
        f"the {noun} {field[:60]!r} is not read: if it is what it seems, rename it to {name}"
        for field, name in found
    )
