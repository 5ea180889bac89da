"""Errors that are the user's to fix, as opposed to bugs."""

from pydantic import ValidationError


class UserError(Exception):
    """Shown as one line, without a traceback."""


def first_problem(error: ValidationError) -> str:
    """Name the field and what is wrong with it. The value is left out, as it may be a secret."""
    problem = error.errors(include_url=False, include_input=False)[0]
    field = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
