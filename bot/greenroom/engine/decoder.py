"""The one definition of the GPT-2 and Llama families, over a few operations that each device supplies."""

from collections.abc import Container
from typing import Protocol, TypeVar

from greenroom.engine.shape import Shape

Rows = TypeVar("Rows")  # one vector for each token of the step, in whatever form the device keeps them


class Operations(Protocol[Rows]):
    def norm(self, x: Rows, name: str) -> Rows: ...

    def linear(self, x: Rows, name: str, onto: Rows | None = None) -> Rows: ...

    def rotate(self, qkv: Rows, layer: int) -> Rows:
        """Gives queries and keys their positions, after their own norms if the model has those."""

    def attend(self, qkv: Rows, layer: int) -> Rows:
        """Adds the keys and values to the cache, and attends over it."""

    def gelu(self, x: Rows) -> Rows: ...

    def gated_silu(self, x: Rows) -> Rows: ...

    def scored(self, x: Rows) -> Rows:
        """Only the tokens whose logits are wanted."""


def decode(ops: Operations[Rows], shape: Shape, x: Rows, adapted: Container[str] = ()) -> Rows:
    """From embeddings to logits. An `adapted` layer also has two thin ones, named with `.a` and `.b`."""

    def linear(x: Rows, name: str, onto: Rows | None = None) -> Rows:
        if name not in adapted:
            return ops.linear(x, name, onto)
        thin = ops.linear(x, f"{name}.a")
        whole = ops.linear(x, name, onto)
        return ops.linear(thin, f"{name}.b", onto=whole)

    for layer in range(shape.layers):
        qkv = linear(ops.norm(x, f"{layer}.before_attention"), f"{layer}.qkv")
        attended = ops.attend(ops.rotate(qkv, layer) if shape.llama else qkv, layer)
        if layer == shape.layers - 1:  # the other tokens have now left all they ever will in the cache
            x, attended = ops.scored(x), ops.scored(attended)
        x = linear(attended, f"{layer}.out", onto=x)
        inner = linear(ops.norm(x, f"{layer}.before_up"), f"{layer}.up")
        x = linear(ops.gated_silu(inner) if shape.llama else ops.gelu(inner), f"{layer}.down", onto=x)
    return linear(ops.norm(x, "final"), "head")
