"""What every settings model shares."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator

Item = TypeVar("Item")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# Discord cuts the value of an autocomplete choice at 100 characters.
Id = Annotated[Text, StringConstraints(max_length=100)]
# `stop_strings: END` means the same as `stop_strings: [END]`.
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_left_out(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        return data
