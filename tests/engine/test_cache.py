import random

import pytest

from greenroom.engine.cache import PAGE, Cache
from greenroom.engine.request import RequestError


class Memory:
    """Stands in for keys and values: each slot holds a hash of every token up to its own."""

    def __init__(self, pages):
        self.pages = [[None] * PAGE for _ in range(pages)]
        self.cache = Cache(pages, self.copy)

    def copy(self, source, target, count):
        self.pages[target] = self.pages[source][:count] + [None] * (PAGE - count)

    def read(self, sequence, texts):
        """Feeds each row what it lacks of its text, and checks all that the row then sees."""
        start = sequence.length
        for text, table in zip(texts, sequence.append([list(text[start:]) for text in texts]), strict=True):
            state = 0
            for position, token in enumerate(text):
                state, page = hash((state, token)), self.pages[table[position // PAGE]]
                if position >= start:
                    page[position % PAGE] = state
                assert page[position % PAGE] == state

    def visit(self, prompt):
        sequence = self.cache.open(prompt, 1, 0)
        cached = sequence.length
        self.read(sequence, [prompt])
        sequence.free()
        return cached


@pytest.mark.parametrize("seed", range(20))
def test_no_row_ever_sees_a_stale_or_foreign_entry(seed):
    chance, memory = random.Random(seed), Memory(16)
    prompts, running, hits = [()], [], 0
    for _ in range(400):
        if not running or chance.random() < 0.25:
            base = chance.choice(prompts[-6:])
            prompt = (
                *base[: chance.choice([None, chance.randrange(300)])],
                *chance.choices((1, 2), k=chance.randint(1, 90)),
            )
            prompt, rows, steps = prompt[:300], chance.choice([1, 1, 3]), chance.choice([2, 10, 70])
            if sequence := memory.cache.open(prompt, rows, steps):
                assert sequence.length < len(prompt)
                hits += sequence.length
                memory.read(sequence, [prompt])
                running.append([sequence, [prompt], rows, steps])
        for job in chance.sample(running, chance.randint(0, len(running))):
            sequence, texts, rows, steps = job
            if not steps or chance.random() < 0.01:
                sequence.free()
                running.remove(job)
                prompts.append(texts[0])
                continue
            parents = chance.choices(range(len(texts)), k=chance.randint(1, rows))
            sequence.reorder(parents)
            job[1], job[3] = [(*texts[parent], chance.choice((1, 2))) for parent in parents], steps - 1
            memory.read(sequence, job[1])
    for sequence, *_ in running:
        sequence.free()
    assert hits
    memory.visit((3,) * 16 * PAGE)  # every page has come back


def test_only_new_tokens_are_paid_for_and_an_opening_is_shared():
    memory, opening = Memory(20), tuple(range(100))
    first = (*opening, *[7] * 50)
    assert memory.visit(first) == 0
    assert memory.visit((*first, 8, 8)) == 150
    assert memory.visit((*opening, 9, 9)) == 100
    assert memory.visit((*first[:120], 5, *first[121:])) == 120  # an edit
    assert memory.visit((*first, 8, 8, 8)) == 152


def test_the_least_recently_used_goes_first():
    memory = Memory(7)
    a, b, c, d = ((token,) * 2 * PAGE for token in range(4))
    for prompt in (a, b, c, (*a, 9), d):
        memory.visit(prompt)
    assert memory.visit((*a, 9, 9)) == 2 * PAGE + 1
    assert memory.visit(b) == 0


def test_a_request_waits_for_room_and_one_that_can_never_fit_is_refused():
    cache = Memory(4).cache
    running = cache.open((1,) * 100, 1, 60)
    assert cache.open((2,) * 100, 1, 10) is None
    running.free()
    assert cache.open((2,) * 100, 1, 10)
    with pytest.raises(RequestError, match="cache_mb"):
        cache.open((1,), 5, 10)
