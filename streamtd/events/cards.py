"""Link cards: the headline that a platform shows for a link, which may be all that a post says."""

import re

_LINK_OR_TAG = re.compile(r"https?://\S+|[@#]\S+|\b[\w-]{1,63}\.[a-z]{2}\S*")  # Bluesky shows no scheme.
_LONGEST_REMARK = 20  # Bytes, so that a few Chinese characters weigh as much as a few words.


def with_title(text: str, title: str | None) -> str:
    """The title is added to a remark such as "Look at this". A post that says more speaks for itself."""
    if not title or title in text:
        return text
    remark = " ".join(_LINK_OR_TAG.sub("", text).split())
    return f"{text}\n{title}".strip() if len(remark.encode()) <= _LONGEST_REMARK else text
