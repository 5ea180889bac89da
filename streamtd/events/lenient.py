"""The slow, forgiving way to read JSON, for what the fast parser refuses."""

import json
import re
from typing import Any

from streamtd.events.limits import PARSER_NESTING

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def parse(record: bytes, nesting: int = PARSER_NESTING) -> dict[str, Any]:
    """Parse a JSON object, tolerating half a character, which a text cut to length often ends in."""
    too_deep = ValueError(f"nested deeper than {nesting} levels (limits.nesting)")
    try:
        payload = json.loads(record.decode("utf-8-sig", "replace"), strict=False)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg.removesuffix(' at')} at character {error.pos + 1}") from None
    except ValueError:
        raise ValueError("a number has too many digits") from None
    if not isinstance(payload, dict):
        raise ValueError("not a JSON object")
    level: list[Any] = [payload]
    for _ in range(nesting):
        values = (value for item in level for value in (item.values() if isinstance(item, dict) else item))
        level = [value for value in values if isinstance(value, dict | list)]
        if not level:
            return payload
    raise too_deep


def check_ids(record: bytes, *ids: object) -> None:
    """Refuse ids that `parse` took bytes from: in Latin-1, José and Josè would become one account."""
    if any("\ufffd" in str(identifier) for identifier in ids):
        try:
            record.decode()
        except UnicodeDecodeError:
            raise ValueError("an id or a scope is not UTF-8 text; save it as UTF-8") from None


def mend(payload: Any) -> bytes:
    """Strictly valid JSON, with each half character replaced."""
    return _HALF_CHARACTER.sub("\ufffd", json.dumps(payload, ensure_ascii=False)).encode()
