"""Changing a YAML file that a person wrote, so that its comments, quoting and order stay."""

import io
from collections.abc import Collection
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node
from ruamel.yaml.error import YAMLError
from ruamel.yaml.serializer import Serializer
from ruamel.yaml.util import load_yaml_guess_indent

from greenroom.config.document import Document, with_plain_spaces
from greenroom.config.writing import as_yaml
from greenroom.errors import UserError

NO_WRAPPING = 1 << 30


class _KeepingAnchors(Serializer):
    """The base class would rename `&base` to `&id001`."""

    def generate_anchor(self, node: Any) -> Any:
        return node.anchor


def with_entries(
    document: Document, entries: dict[str, Any], *, under: str | None = None, without: Collection[str] = ()
) -> str:
    """The document's text with these entries set, at the top level or under one key, and those keys removed.

    It edits ruamel.yaml's nodes rather than its values, since `name: True` would not survive being a value.
    """
    text = with_plain_spaces(document.text).replace("\r\n", "\n")
    addition = as_yaml({under: entries} if under else entries)
    try:
        if document.data is None:  # There is no node for its comments to hang on.
            text = "".join(f"{line}\n" for line in text.splitlines() if line.lstrip().startswith("#")) + addition
        else:
            root = YAML().compose(text)
            for key in without:
                _clear(root, key)
            _merge(root, YAML().compose(addition))
            text = _serialize(root, like=text)
    except YAMLError:
        raise UserError(f"{document.source}: cannot be edited, so add this to it yourself:\n{addition}") from None
    return text.replace("\n", "\r\n") if "\r\n" in document.text else text


def _position(mapping: MappingNode, key: str) -> int | None:
    return next((position for position, (name, _) in enumerate(mapping.value) if name.value == key), None)


def _clear(mapping: MappingNode, key: str) -> None:
    """The comments below a value belong to it. A key that has any is left blank, which means the same as left out."""
    position = _position(mapping, key)
    if position is None:
        return
    _, value = mapping.value[position]
    if value.comment:
        _, blank = YAML().compose("key:").value[0]
        _replace_value(mapping, position, blank)
    else:
        del mapping.value[position]


def _merge(mapping: MappingNode, addition: MappingNode) -> None:
    for key, value in addition.value:
        position = _position(mapping, key.value)
        if position is None:
            mapping.value.append((key, value))
            continue
        _, existing = mapping.value[position]
        if isinstance(existing, MappingNode):
            existing.value[:0] = value.value  # At the end they would come after the next section's comments.
        else:
            _replace_value(mapping, position, value)


def _replace_value(mapping: MappingNode, position: int, value: Node) -> None:
    key, old = mapping.value[position]
    value.comment = old.comment
    mapping.value[position] = key, value


def _serialize(root: MappingNode, *, like: str) -> str:
    yaml = YAML()
    yaml.Serializer = _KeepingAnchors
    yaml.width = NO_WRAPPING
    _, sequence_indent, dash_offset = load_yaml_guess_indent(like)
    sections = [value for _, value in root.value if isinstance(value, MappingNode) and not value.flow_style]
    mapping_indent = max((key.start_mark.column for section in sections for key, _ in section.value), default=2)
    yaml.indent(mapping=mapping_indent, sequence=sequence_indent or 2, offset=dash_offset or 0)
    output = io.StringIO()
    yaml.serialize(root, output)
    return output.getvalue()
