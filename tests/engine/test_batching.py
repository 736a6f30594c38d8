import pytest
import torch

from greenroom.engine.engine import AHEAD_CHUNK, Engine
from greenroom.engine.request import Done, Failed, Request, SamplingParams, Token
from greenroom.engine.runner import BATCH_ROWS
from greenroom.engine.scheduler import WaitingRoom
from greenroom.engine.transformers_runner import TransformersRunner
from greenroom.engine.vocabulary import Vocabulary
from tests.engine.models import int8_runner, random_tokens, save_model, tensor_runner
from tests.engine.running import best, run

PARAMS = [
    SamplingParams(12, eos_token_id=()),
    SamplingParams(9, do_sample=True, top_p=0.9, repetition_penalty=1.2),
    SamplingParams(70, num_beams=4, eos_token_id=()),
    SamplingParams(8, do_sample=True, num_beams=2, top_k=20),
    SamplingParams(20, do_sample=True, best_of=3, eos_token_id=tuple(range(30))),
]
REQUESTS = [
    Request(random_tokens(50, seed=9) + random_tokens(length, seed), params, seed)
    for seed, length in enumerate([1, 13, 14, 300])
    for params in PARAMS
]


def replaying(step):
    """Stands in for CUDA's capture: like a graph, it can see new inputs only through the fixed buffer."""
    return step


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("model")


@pytest.fixture(scope="module")
def model(folder):
    return save_model("llama", folder)


@pytest.fixture(scope="module")
def expected(model, folder):
    return texts(run(Engine(TransformersRunner(model), Vocabulary(folder)), REQUESTS))


@pytest.fixture
def runner(model, folder, saved):
    return int8_runner(folder, saved, pages=100)


@pytest.fixture
def engine(runner, folder):
    return Engine(runner, Vocabulary(folder))


@pytest.fixture
def reads(runner, monkeypatch):
    """The (rows, tokens) of each feed of each step."""
    seen, read = [], runner.forward

    def watched(feeds):
        seen.append([(len(feed.tokens), len(feed.tokens[0])) for feed in feeds])
        return read(feeds)

    monkeypatch.setattr(runner, "forward", watched)
    return seen


def texts(ends):
    return [[candidate.tokens for candidate in done.candidates] for done in ends]


@pytest.mark.parametrize("capture", [None, replaying], ids=["plain", "padded for graphs"])
def test_a_mixed_batch_in_a_small_cache_equals_transformers(folder, expected, capture):
    runner = tensor_runner(folder, pages=24, capture=capture)
    engine = Engine(runner, Vocabulary(folder))
    assert texts(run(engine, REQUESTS)) == expected
    again = run(engine, REQUESTS[:10])
    assert texts(again) == expected[:10]
    assert all(done.cached_tokens >= 50 for done in again)
    assert runner.graphs.capture is capture


def failing(step):
    raise RuntimeError("capture is not permitted")


def stale(step):
    return lambda: None


@pytest.mark.parametrize(("capture", "reason"), [(failing, "not permitted"), (stale, "logits were off")])
def test_a_bad_capture_falls_back_and_says_why(folder, expected, capture, reason, caplog):
    engine = Engine(tensor_runner(folder, capture=capture), Vocabulary(folder))
    assert texts(run(engine, REQUESTS[:5])) == expected[:5]
    (warning,) = caplog.messages
    assert reason in warning


def test_int8_is_unchanged_by_the_batch_and_the_cache(engine, folder, saved):
    alone = [run(Engine(int8_runner(folder, saved), Vocabulary(folder)), [request])[0] for request in REQUESTS]
    assert texts(run(engine, REQUESTS)) == texts(run(engine, REQUESTS)) == texts(alone)


def test_nan_in_one_requests_pages_does_not_reach_the_next(model, folder, expected):
    runner = tensor_runner(folder, pages=3)
    engine = Engine(runner, Vocabulary(folder))
    best(engine, Request((5,) * 180, SamplingParams(1)))
    runner._operations.cache[:, :3] = torch.nan
    assert texts(run(engine, REQUESTS[:1])) == expected[:1]


def test_all_presets_share_a_pass_and_a_prompt_is_read_once(engine, reads):
    run(engine, [Request(random_tokens(30, seed), params) for seed, params in enumerate(PARAMS)])
    assert reads[0] == [(1, 30)] * 5
    assert len(reads[1]) == 5
    assert (4, 1) in reads[1]


def test_a_long_prompt_does_not_hold_up_a_running_reply_or_a_short_one(engine):
    engine.submit(0, Request((1, 2), SamplingParams(50, eos_token_id=())))
    engine.step()
    engine.submit(1, Request(random_tokens(450), SamplingParams(1)))
    engine.submit(2, Request((3, 4, 5), SamplingParams(1)))
    steps = [[event.id for event in engine.step()] for _ in range(8)]
    assert all(0 in ids for ids in steps)
    assert sorted(steps[0]) == [0, 2]
    assert [1 in ids for ids in steps].index(True) >= 3


def test_servers_and_channels_take_turns(engine):
    wide = SamplingParams(2, do_sample=True, best_of=16, eos_token_id=())
    places = [("big", "spam")] * 12 + [("big", "other"), ("small", "a"), ("tiny", "b")]
    for id, (server, channel) in enumerate(places):
        engine.submit(id, Request((1, 2), wide, server=server, channel=channel))
    first = [event.id for _ in range(2) for event in engine.step()]
    assert len(first) == BATCH_ROWS // 16
    assert sorted(first) == [0, 12, 13, 14]


def test_a_cancelled_request_gives_its_room_back_and_an_oversized_one_fails_alone(folder, saved, model):
    engine = Engine(int8_runner(folder, saved, pages=8), Vocabulary(folder))
    engine.submit(7, Request((1,), SamplingParams(500, eos_token_id=())))
    assert isinstance(engine.step()[0], Token)
    engine.cancel(7)
    ends = run(engine, [Request((2,), SamplingParams(100, num_beams=8)), Request((2,) * 490, SamplingParams(2))])
    assert [type(end) for end in ends] == [Failed, Done]


def test_reading_ahead_yields_to_real_work_and_fills_the_cache(engine, reads):
    prompt = random_tokens(200)
    engine.read_ahead("a", [random_tokens(400, seed=1)])
    engine.read_ahead("a", [prompt[:90], prompt])
    engine.step()
    engine.submit(0, Request((1, 2, 3), SamplingParams(2, eos_token_id=())))
    while engine.busy:
        engine.step()
    assert reads[:3] == [[(1, AHEAD_CHUNK)], [(1, 3)], [(1, 1)]]
    assert sum(tokens for ((_, tokens),) in reads) == 4 + 199
    assert run(engine, [Request((*prompt, 5), SamplingParams(1))])[0].cached_tokens == 199


def test_newcomers_cannot_starve_a_channel_that_has_had_a_turn():
    room, served = WaitingRoom(), []
    for id in range(12):
        room.add(id, Request((1,), SamplingParams(), channel="regular" if id < 2 else f"new {id}"))
        if id:
            served.append(room.admit(room.next([])).channel)
    assert served[:3].count("regular") == 2
