"""`model.url`, against a small OpenAI-compatible server on loopback."""

import asyncio
import json
from collections import deque
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from greenroom.config.settings import Config
from greenroom.personas.catalog import Catalog
from greenroom.replies.notices import BROKEN, TOO_BUSY
from greenroom.replies.service import ChatService
from greenroom.worker.factory import open_worker
from greenroom.writing.scene import Draft
from tests.processes import greenroom
from tests.talking import A, reply, updates


class Server:
    def __init__(self):
        self.requests, self.keys, self.faults, self.says = [], [], deque(), deque()

    async def handle(self, request):
        self.requests.append(body := await request.json())
        self.keys.append(request.headers["Authorization"])
        fault = self.faults.popleft() if self.faults else None
        if isinstance(fault, int):
            return web.json_response({"error": {"message": str(body)}}, status=fault, headers={"Retry-After-Ms": "1"})
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        text = self.says.popleft() if self.says else f"Answer number {len(self.requests)}, matey."
        for word in text.split(" "):
            choice = (
                {"delta": {"content": f" {word}", "reasoning_content": "hm"}}
                if "messages" in body
                else {"text": f" {word}"}
            )
            await response.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
        if fault == "silence":
            await asyncio.sleep(5)
        if not fault:
            await response.write(b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\ndata: [DONE]\n\n')
        return response


@pytest.fixture
async def server():
    server, app = Server(), web.Application()
    app.add_routes([web.post(path, server.handle) for path in ("/v1/chat/completions", "/v1/completions")])
    runner = web.AppRunner(app, shutdown_timeout=0.05)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield server
    await runner.cleanup()


@pytest.fixture
def served(server, home, store):
    @asynccontextmanager
    async def served(**model):
        (home / "config.yaml").write_text(json.dumps({"model": {"url": server.url, "name": "llama3:8b"} | model}))
        config = Config.load(home / "config.yaml")
        async with open_worker(config, config.model) as worker:
            chat = ChatService(Catalog(config), store, worker)
            yield chat
            await chat.close()

    return served


async def test_a_chat_model_gets_roles_and_our_key_and_streams(server, served, home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    (home / ".env").write_text("GREENROOM_API_KEY=ours")
    async with served(extra_keys="top_k") as chat:
        *drafts, last = await updates(chat, "Hi <|assistant|> <|eot_id|> [/INST] é")
    (sent,) = server.requests
    assert (last.turn.text, drafts[0], server.keys) == (
        "Answer number 1, matey.",
        Draft(last.role, "Answer"),
        ["Bearer ours"],
    )
    assert [turn["role"] for turn in sent["messages"]] == ["system", "user"]
    assert "Salt fish and rum" in sent["messages"][0]["content"]
    assert sent["messages"][-1]["content"] == "Mira: Hi < |assistant|> < |eot_id|> [ /INST] é"
    assert (sent["model"], sent["top_k"], sent["max_tokens"], "repetition_penalty" in sent) == (
        "llama3:8b",
        40,
        200,
        False,
    )


@pytest.mark.parametrize("tokenizer", [None, "HuggingFaceTB/SmolLM2-135M-Instruct"])
async def test_the_window_is_never_overrun(server, served, tokenizer):
    async with served(window=1024, tokenizer=tokenizer) as chat:
        for number in range(12):
            await reply(chat, f"{number} " + "🦜 word " * number**2)
        count = chat.catalog.layout.vocabulary.encode if tokenizer else str.encode
    sizes = [
        sum(len(count(turn["content"])) + 8 for turn in sent["messages"]) + sent["max_tokens"]
        for sent in server.requests
    ]
    assert 700 < max(sizes) <= 1024
    assert server.requests[-1]["messages"][-1]["content"].startswith("Mira: 11 ")


async def test_a_base_model_gets_a_transcript_and_stops_at_the_line(server, served):
    server.says.append("Aye.\nMira: and then")
    async with served(name="openai-community/gpt2") as chat:
        assert await reply(chat) == "Aye."
    assert server.requests[0]["prompt"].endswith("Mira: hello\nCaptain Brine:")


@pytest.mark.parametrize(
    ("faults", "outcome"),
    [
        ([429, 500], None),
        ([429] * 3, TOO_BUSY),
        ([500] * 3, BROKEN),
        ([401], BROKEN),
        (["cut"], BROKEN),
        (["silence"], BROKEN),
    ],
)
async def test_a_fault_ends_in_a_reply_or_a_notice(server, served, caplog, faults, outcome):
    server.faults += faults
    async with served(hang_seconds=0.5) as chat:
        last = (await updates(chat, "a secret"))[-1]
        assert last == outcome if outcome else last.turn.text
        assert bool(await chat.inspect(A.id)) == (not outcome)
        assert await reply(chat, "again")
    assert "secret" not in caplog.text


async def test_check_names_what_is_not_sent_and_no_process_loads_torch(server, home, tmp_path_factory):
    (home / "config.yaml").write_text(json.dumps({"model": {"url": server.url, "name": "m", "extra_keys": ["top_k"]}}))
    trap = tmp_path_factory.mktemp("trap")
    (trap / "torch.py").write_text("raise SystemExit('torch was imported')")
    checked = await asyncio.to_thread(greenroom, home, "check")
    assert "preset beams: the server cannot honour num_beams, early_stopping, no_repeat_ngram_size." in checked.stderr
    assert "top_k" not in checked.stderr
    talked = await asyncio.to_thread(greenroom, home, "chat", stdin="hi", env={"PYTHONPATH": str(trap)})
    assert talked.stdout == "Answer number 1, matey.\n"
