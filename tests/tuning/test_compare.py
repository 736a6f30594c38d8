import re

import pytest
import torch
from PIL import Image
from transformers import TemperatureLogitsWarper, TopPLogitsWarper

from greenroom.engine.decoding import explain
from greenroom.engine.request import Odds, Request, SamplingParams
from greenroom.engine.search import Search
from greenroom.errors import UserError
from greenroom.tuning.comparing import settings_for
from greenroom.tuning.plotting import draw
from greenroom.tuning.probing import Insight
from tests.processes import greenroom


def test_a_sweep_with_real_gpt2_prints_columns_and_draws(home):
    arguments = ["--vary", "temperature=0,1.2", "--samples", "2", "--seed", "1", "--plot", "knobs.png"]
    result = greenroom(home, "compare", "Where to?", "--preset", "quick", *arguments)
    assert re.search(r"quick temperature=0 +quick temperature=1.2", result.stdout), result.stderr
    cold, hot = map(int, re.search(r"Variety +(\d+)% +(\d+)%", result.stdout).groups())
    assert cold == 50 < hot
    assert Image.open(home / "knobs.png").format == "PNG"
    assert not (home / "data").exists()


def test_the_plotted_odds_are_those_of_transformers_warpers(vocabulary):
    logits = torch.randn(1, 200, generator=torch.Generator().manual_seed(0))
    search = Search(Request((1,), SamplingParams(do_sample=True, temperature=0.7, top_p=0.8)), vocabulary)
    *first, kept, cut = odds = explain(logits, search, 5)
    expected = TopPLogitsWarper(0.8)(None, TemperatureLogitsWarper(0.7)(None, logits)).softmax(1)[0]
    assert [each.final for each in first] == pytest.approx(expected.topk(5).values.tolist(), abs=1e-5)
    assert [sum(stage) for stage in zip(*(each[1:] for each in odds), strict=True)] == pytest.approx(
        [1, 1, 1], abs=1e-5
    )
    assert (cut.final, kept.final > 0, 0.1 < cut.shaped <= 0.2) == (0, True, True)


def test_the_models_text_is_not_read_as_a_formula():
    nasty = r"$\frac{$ 🦜" + "\x1b"
    assert draw([Insight(nasty, [(nasty, Odds(1, 1, 1, 1))], [(nasty, 0.5)], "x", [(nasty, 2, 1)])]).startswith(
        b"\x89PNG"
    )


@pytest.mark.parametrize(
    ("presets", "vary", "message"),
    [
        (["wlid"], None, "Did you mean 'wild'"),
        ([], "temprature=1,2", "Did you mean 'temperature'"),
        ([], "temperature", "KEY=VALUE,VALUE"),
        (["wild", "quick"], "top_k=1,2,3,4,5", "more than 8"),
    ],
)
def test_a_bad_comparison_is_explained(catalog, presets, vary, message):
    with pytest.raises(UserError, match=message):
        settings_for(catalog, catalog.roles["brine"].decoding, presets, vary)
