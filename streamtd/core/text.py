"""Users' text on its way to a terminal or a log."""


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)
