"""A YAML file that remembers the line of every key, so that each complaint can point at one."""

import re
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from greenroom.config.findings import Key, describe, explain
from greenroom.errors import UserError

MAX_VALUES = 100_000  # with aliases expanded
MERGE, NULL = "tag:yaml.org,2002:merge", "tag:yaml.org,2002:null"

Model = TypeVar("Model", bound=BaseModel)


def with_plain_spaces(text: str) -> str:
    """Web pages give no-break spaces and Notepad gives tabs. YAML takes neither for indentation."""
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text.replace("\xa0", " "))


class _TooMany(Exception):
    """The file has more values than the limit."""


class _BadEscape(Exception):
    """Its argument is the line."""


class _Loader(yaml.SafeLoader):
    """Gives up at the limit, since parsing the rest of 2 MB could take half a minute."""

    values = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        self.values += index is not None  # a key has none
        if self.values > MAX_VALUES:
            raise _TooMany
        return super().compose_node(parent, index)

    def scan_flow_scalar(self, style: str) -> Any:
        """PyYAML lets Python's own error out for an escape that names no character, or gives half of one."""
        start = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
            # JSON writes an emoji as two escapes, which this joins. It raises if one stands alone.
            token.value = token.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except (ValueError, OverflowError):
            raise _BadEscape(start.line + 1) from None
        return token


class Document:
    """Scalars stay text until a model gives them a type, so `name: No` and `name: 1984` are names."""

    def __init__(self, source: str, text: str) -> None:
        self.source = source
        self.text = text
        self._lines: dict[Key, int] = {}
        self._values = 0
        text = with_plain_spaces(text)
        try:
            root = yaml.compose(text, _Loader)
            self.data = self._plain(root, ()) if root else None
        except yaml.MarkedYAMLError as error:
            raise UserError(self._syntax(error)) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise UserError(f"{source}:{line}: there is an invisible control character here. Delete it.") from None
        except _BadEscape as line:
            problem = "a backslash here starts a code that is no character. Use single quotes, or write it twice."
            raise UserError(f"{source}:{line}: {problem}") from None
        except _TooMany:
            raise UserError(f"{source}: over {MAX_VALUES:,} values once aliases are expanded. Use fewer.") from None
        except RecursionError:
            raise UserError(f"{source}: nested too deeply, or an alias contains itself. Flatten it.") from None

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate({} if self.data is None else self.data)
        except ValidationError as error:
            raise UserError("\n".join(self.at(key, text) for key, text in explain(model, error))) from None

    def at(self, key: Key, text: str) -> str:
        """`file:line: key: text`, at the nearest part of the key that the file holds."""
        line = next((self._lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self._lines), 1)
        return f"{self.source}:{line}: {describe(key, text)}"

    def _plain(self, node: yaml.Node, key: Key) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise _TooMany
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        return None if node.tag == NULL else node.value

    def _mapping(self, node: yaml.MappingNode, key: Key) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name, value in node.value:
            line = name.start_mark.line + 1
            if not isinstance(name, yaml.ScalarNode):
                raise UserError(f"{self.source}:{line}: text that starts with {{ or [ needs quotes around it.")
            if name.tag == MERGE:
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(parent, yaml.MappingNode):
                        raise UserError(f"{self.source}:{line}: << can only merge in `key: value` lines.")
                    inherited = self._plain(parent, key) | inherited
            elif name.value in own:
                first = self._lines[*key, name.value]
                raise UserError(f"{self.source}:{line}: '{name.value}' is already set on line {first}. Remove one.")
            else:
                self._lines[*key, name.value] = line
                own[name.value] = self._plain(value, (*key, name.value))
        return inherited | own

    def _syntax(self, error: yaml.MarkedYAMLError) -> str:
        mark, opened = error.problem_mark, error.context_mark
        line = mark.line + 1 if mark else 1
        start = f" ({error.context} from line {opened.line + 1})" if opened and opened.line + 1 != line else ""
        return (
            f"{self.source}:{line}: not valid YAML: {error.problem}{start}. "
            "Indent with spaces, close every quote and bracket, and put quotes around text that contains ': '."
        )
