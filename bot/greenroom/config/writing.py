"""Writing YAML as a person would: long text in blocks, and lists of words on one line."""

from typing import Any

import yaml


class _Readable(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        words = all(isinstance(item, str) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=words)


_Readable.add_representer(str, _Readable.represent_text)
_Readable.add_representer(list, _Readable.represent_list)


def as_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Readable, allow_unicode=True, sort_keys=False, width=110)
