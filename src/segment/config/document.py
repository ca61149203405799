"""Read a YAML file of settings as editors and word processors leave it."""

import re
from pathlib import Path
from typing import Any

import chardetng_py
import webencodings
import yaml

from segment.errors import InputError

LARGEST_BYTES = 2**20
CURLY_QUOTED = re.compile(r"(?m)((?:^|[:,\[{-]) *)[“”„‘’]([^“”„‘’\n]*)[“”‘’](?= *(?:$|[,\]}#:]))")


class TextLoader(yaml.SafeLoader):
    """Leaves all but null as text, for the settings' types to read: a header `No` or `007` stays what it is."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_document(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise InputError(f"The config {path} cannot be read: {error.strerror}.") from None
    if len(content) > LARGEST_BYTES:
        raise InputError(f"{path} is too large to be a config.")
    text = webencodings.decode(content, chardetng_py.detect(content, allow_utf8=True))[0]
    try:
        documents = [each for each in yaml.load_all(_tidied(text), TextLoader) if each is not None]
    except (yaml.YAMLError, RecursionError) as error:  # its own message would quote the line, perhaps a password
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "it is not text"
        advice = " Put a path with backslashes in single quotes." * ("escape" in problem or "hexadecimal" in problem)
        raise InputError(
            f"{path}{f', line {mark.line + 1},' if mark else ''} is not valid YAML: {problem}.{advice}"
        ) from None
    if len(documents) > 1 or not all(isinstance(each, dict) for each in documents):
        raise InputError(f"{path} must hold one set of `key: value` lines, with a space after each colon.")
    return documents[0] if documents else {}


def parse_value(text: str) -> Any:
    """A value typed on the command line: null, a [list], a {mapping}, or text as it stands."""
    if text.strip() in ("", "null") and text not in ("\t", " "):
        return None
    try:
        return yaml.load(text, TextLoader) if text.startswith(("[", "{")) else text
    except yaml.YAMLError:
        return text


def _tidied(text: str) -> str:
    text = re.sub(r"\r+\n?", "\n", text).translate({0xA0: " ", 0x3000: " ", 0x200B: None, 0xFEFF: None, 0x1A: None})
    text = re.sub(r"(?m)^```\w*$", "", text)
    step = min(map(len, re.findall(r"(?m)^( +)[^\s#]", text)), default=2)
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(step), text)
    text = re.sub(r"(?m)(?<=[:-])\t+|[ \t]+$|[ \t]+(?=#)", " ", text)
    text = re.sub(r"(?m)^( *[a-z_]+)(?:： *|:(?=[^\s/\\]))", r"\1: ", text)
    return CURLY_QUOTED.sub(lambda found: found[1] + "'" + found[2].replace("'", "''") + "'", text)
