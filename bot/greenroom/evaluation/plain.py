"""The bot to compare with: `transformers.generate` on the persona's text and the newest messages that fit."""

import asyncio
from functools import cache
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from greenroom.engine.devices import choose_device
from greenroom.engine.model_files import locate
from greenroom.evaluation.scripts import Step
from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import one_line
from greenroom.prompt.transcript import BareTurns

SAMPLING = {"do_sample": True, "temperature": 0.7, "top_p": 0.9}


class PlainBot:
    """The raw model, with no adapter, recall, ranking or filter."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._load = cache(self._load_model)

    async def begin(self, persona: str) -> None:
        self._role = self._catalog.roles[persona]
        self._tokenizer, self._model = self._load(self._role.model or self._catalog.model.name)
        self._history: list[tuple[str | None, str]] = []  # the speaker, or None for the bot

    async def hear(self, step: Step, seed: int) -> str:
        self._history.append((step.speaker, step.text))
        if not step.kind:
            return ""
        reply = await asyncio.to_thread(self._generate, seed)
        self._history.append((None, reply))
        return reply

    def _load_model(self, name: str) -> tuple[Any, Any]:
        folder, device = locate(name, weights=True), choose_device(self._catalog.model.device)
        dtype = torch.float32 if device.type == "cpu" else "auto"
        model: Any = AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
        )
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False), model.to(device)

    def _generate(self, seed: int) -> str:
        role, tokenizer = self._role, self._tokenizer
        room = role.layout.vocabulary.window - role.reply_room
        while len(prompt := tokenizer.encode(self._prompt())) > room and len(self._history) > 1:
            del self._history[0]
        tokens = torch.tensor([prompt[-room:]], device=self._model.device)
        stops = {} if role.layout.instructed else {"stop_strings": "\n", "tokenizer": tokenizer}
        torch.manual_seed(seed)
        new = self._model.generate(tokens, max_new_tokens=role.reply_room, **SAMPLING, **stops)[0, tokens.shape[1] :]
        text: str = tokenizer.decode(new, skip_special_tokens=True).strip()
        return text

    def _prompt(self) -> str:
        persona, tokenizer = self._role.persona, self._tokenizer
        about = f"{one_line(persona.description)}\n{persona.examples}".strip()
        if self._role.layout.instructed:
            messages = [{"role": "user", "content": ""}]
            for speaker, text in self._history:
                role, content = ("user", f"{speaker}: {text}") if speaker else ("assistant", text)
                if messages[-1]["role"] == role:
                    content = f"{messages.pop()['content']}\n{content}".strip()
                messages.append({"role": role, "content": content})
            system = {"role": "system", "content": f"You are {persona.name}. {about}"}
            return str(tokenizer.apply_chat_template([system, *messages], tokenize=False, add_generation_prompt=True))
        if isinstance(self._role.layout, BareTurns):
            return "".join(text + tokenizer.eos_token for text in (about, *(text for _, text in self._history)))
        lines = (f"{speaker or persona.name}: {text}" for speaker, text in self._history)
        return "\n".join([about, *lines, f"{persona.name}:"])
