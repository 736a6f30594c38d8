"""The `filter` section of config.yaml."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom.config.access import DiscordId
from greenroom.config.base import OneOrMore, Section, Text

# A file that was written out by a YAML library has `false` for `off`.
Strictness = Annotated[
    Literal["off", "mild", "standard", "strict"], BeforeValidator(lambda v: str(v).lower().replace("false", "off"))
]


class Rules(Section):
    strictness: Strictness = "standard"
    words: OneOrMore[Text] = ()


class FilterSettings(Rules):
    channels: dict[
        DiscordId,
        Annotated[
            Rules,
            BeforeValidator(
                lambda v: v if isinstance(v, dict) else {"strictness": v}, json_schema_input_type=Rules | Strictness
            ),
        ],
    ] = Field(default_factory=dict)

    def rules_in(self, channel: str, parent: str | None) -> Rules:
        """A channel's words are added to the general ones. A thread follows its parent."""
        ids = [int(id) for id in (channel, parent) if id and id.isdecimal()]
        layers: list[Rules] = [*(self.channels[id] for id in ids if id in self.channels), self]
        strictness = next((each for each in layers if "strictness" in each.model_fields_set), self).strictness
        return Rules.model_construct(strictness=strictness, words=tuple(w for each in layers for w in each.words))
