"""YAML for settings: values stay as they were typed, and errors never quote them."""

import re
from contextlib import suppress
from typing import Any

import yaml

from streamtd.core.errors import UserError

_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
_QUOTE_IT = "put a value that starts with or holds punctuation in single quotes"


class Bare(str):
    """A value without quotes. YAML's own guess would make 0123 into 83, 1:30 into 90 and `no` into False."""


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return "bare" if kind is yaml.ScalarNode and implicit[0] and tag not in _KEPT_TAGS else tag

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if anchor and not node.value and not node.style:  # A password that starts with & would be lost.
            raise yaml.MarkedYAMLError(problem="found an anchor with no value", problem_mark=node.start_mark)
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuses a key given twice, where YAML readers let the first one vanish."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem="this name is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


_Loader.add_constructor("bare", lambda _, node: Bare(node.value))


def parse_yaml(content: bytes | str, origin: str) -> Any:
    try:
        documents = [document for document in yaml.load_all(content, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{origin}, line {line}: {_without_quotations(error)}") from None
    except (yaml.YAMLError, ValueError, LookupError, RecursionError):
        raise UserError(f"{origin}: not YAML in UTF-8") from None
    if len(documents) > 1:
        raise UserError(f"{origin}: more than one YAML document")
    return documents[0] if documents else None


def typed(value: Any) -> Any:
    """With YAML's guess at each bare value."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, dict):
        return {typed(key): typed(item) for key, item in value.items()}
    if isinstance(value, Bare):
        with suppress(yaml.YAMLError, ValueError):
            return yaml.safe_load(value)
        return str(value)
    return value


def _without_quotations(error: yaml.MarkedYAMLError) -> str:
    """The parser quotes what it stumbled on, which may be a password."""
    problem, text = error.problem or "", error.problem_mark and error.problem_mark.buffer
    if re.search("[:\n] *\xa0", text or ""):
        return "YAML takes plain spaces, and this file has no-break spaces"
    if "'`'" in problem:
        return f"remove any Markdown fence, and {_QUOTE_IT}"
    if r"'\t'" in problem:
        return "YAML takes spaces here, not a tab"
    if re.search("alias|anchor|tag|character|escape", problem):
        return _QUOTE_IT
    if re.search("""['"]|not allowed""", problem):
        return f"expected `name: value`, indented like its neighbours; {_QUOTE_IT}"
    return problem
