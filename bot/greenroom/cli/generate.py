"""`greenroom generate`"""

from typing import Annotated

import typer

from greenroom.cli.running import until_stopped
from greenroom.logs import start_logging


def generate(
    context: typer.Context,
    prompt: Annotated[str | None, typer.Argument(metavar="[PROMPT]", help="The text to continue.")] = None,
    preset: Annotated[str | None, typer.Option(metavar="ID", help="Default: greedy search.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A preset key, over --preset. Repeatable.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Default: a random one.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print token ids, log-probabilities and timings.")] = False,
) -> None:
    """Continue raw text: no persona, no history, no filter.

    With no PROMPT, reads JSON lines {"prompt", "decoding"?, "seed"?} from stdin and answers them in order.
    """
    from greenroom.cli.continuing import Continuer, base_decoding
    from greenroom.config.settings import Config
    from greenroom.worker.factory import open_worker

    config = Config.load(context.obj)
    start_logging()
    decoding = base_decoding(config, preset, settings or [])

    async def work() -> None:
        async with open_worker(config, config.model) as worker:
            # Raw text needs no chat template, so a broken one must not stop it.
            vocabulary = (
                config.model.model_copy(update={} if config.model.url else {"format": "transcript"}).layout().vocabulary
            )
            continuer = Continuer(worker, vocabulary, decoding, seed, as_json)
            await worker.ready()
            await (continuer.many(config.model.max_queue) if prompt is None else continuer.one(prompt))

    until_stopped(work())
