"""What both versions of the X (Twitter) API have in common."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import AliasChoices, AliasPath, Field
from typing_extensions import TypedDict

from streamtd.events.cards import with_title
from streamtd.events.columns import HAS_MEDIA, HAS_URL
from streamtd.events.event import EDITED, ID, LINK, TEXT, TIME, Event, alias, edited, unescape
from streamtd.events.fields import Many, Tag, Unread

_SNOWFLAKE_EPOCH = 1_288_834_974_657
_SNOWFLAKES = range(10**14, 2**63)  # Smaller ids were serial numbers.
_STATUS_LINK = re.compile(
    r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:i/web|\w+)/status(?:es)?/(\d+)(/photo|/video)?"
)
_PLACEHOLDER = re.compile(
    r"(?:RT @\w+: )?(?:This (?i:tweet|post)(?: from @\w+)?|@?\w*['’]s account) "
    r"(?:has been withheld|is temporarily unavailable because)\b.*Learn more\.?(?: https?://\S+)?"
)


class Link(TypedDict, total=False):
    expanded_url: str | None
    title: Annotated[Tag, Field(validation_alias=AliasChoices("title", AliasPath("unwound", "title")))]


class Entities(TypedDict, total=False):
    urls: Many[Link] | None
    media: Many[Unread] | None


def is_placeholder(text: str) -> bool:
    """Whether X put this in the place of a text that it withholds."""
    return "Learn more" in text and _PLACEHOLDER.fullmatch(text) is not None


def words(text: str, entities: Entities | None) -> str:
    links = entities.get("urls") if entities else None
    return with_title(unescape(text), links[-1].get("title")) if links else unescape(text)


def features(text: str, entities: Entities | None, media: bool, post_id: str, quoted_id: str) -> int:
    """Flags for links and media. X adds links to a tweet's own image, its full text and what it quotes."""
    if entities is None:
        linked = len(LINK.findall(text)) > media + bool(quoted_id)
    else:
        media = media or bool(entities.get("media"))
        linked = False
        for link in entities.get("urls") or ():
            linked = linked or _leads_away(link.get("expanded_url") or "", (post_id, quoted_id))
    return HAS_URL * linked | HAS_MEDIA * media


def _leads_away(url: str, own_ids: Collection[str]) -> bool:
    status = _STATUS_LINK.match(url)
    return status is None or not (status[1] in own_ids or status[2])


def time_in_id(tweet_id: str) -> int | None:
    """When the tweet was made, if its id is a snowflake."""
    if tweet_id.isdecimal() and len(tweet_id) < 20 and int(tweet_id) in _SNOWFLAKES:
        return (int(tweet_id) >> 22) + _SNOWFLAKE_EPOCH
    return None


def under_first_id(tweet: Event, own_id: str) -> list[Event]:
    """Each edit gives a tweet a new id and time. It counts under the first id, and its own points to that."""
    first_id, time = tweet[ID], tweet[TIME]
    if first_id == own_id:
        return [tweet]
    first_time = min(time, time_in_id(first_id) or time)
    return [edited((*tweet[:TIME], first_time, *tweet[TEXT:EDITED]), time), alias(own_id, first_id)]
