"""Ids that have been through a spreadsheet."""

import re
import unicodedata

from streamtd.backends.files.source import FileError

_EXPONENT = re.compile(r"(\d)(?:[.,](\d+)[eE]\+?|[eE]\+)(\d{1,3})")
_DECIMAL = re.compile(r"(\d+)(?:\.0+|,00?)")
_GROUPED = re.compile(r"\d{1,3}(?:(?:[,'\s]\d{3})+|(?:\.\d{3}){4,})")  # Fewer dots may be an IP address.
_KEPT_AS_TEXT = re.compile(r"""'(\d+|\s*[-=+@].*)|="(.*)\"""", re.DOTALL)
_FAILED_FORMULA = re.compile(r"#(?:(?:REF|VALUE|DIV/0|NUM|NULL)!|NAME\?|#+)")
_FIX = "export it again with that column formatted as text"


def restore_id(value: str, name: str, line: int) -> str:
    """Undo a spreadsheet's formatting. Digits that it dropped can't be brought back, so that is an error."""
    if exponent := _EXPONENT.fullmatch(value):
        digits = exponent[1] + (exponent[2] or "")
        # A rounded float prints 16 or 17 digits too, so those prove nothing.
        if len(digits) != int(exponent[3]) + 1 or len(digits) in (16, 17):
            raise FileError(f"line {line}: {name} {value[:30]} was rounded by a spreadsheet; {_FIX}")
        return digits
    if _FAILED_FORMULA.fullmatch(value):
        raise FileError(f"line {line}: {name} {value[:30]} is a spreadsheet's error; {_FIX}")
    if value.isdecimal():
        return unicodedata.normalize("NFKC", value)
    if _GROUPED.fullmatch(value):
        return "".join(filter(str.isdecimal, value))
    if decimal := _DECIMAL.fullmatch(value):
        return decimal[1]
    kept = _KEPT_AS_TEXT.fullmatch(value)
    return kept[1] or kept[2] if kept else value
