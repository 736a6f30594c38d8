"""Who goes next, and how much of whose prompt is read. No tensors here."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from greenroom.engine.request import Request


class WaitingRoom:
    """Servers take turns, and within a server its channels do."""

    def __init__(self) -> None:
        self.requests: dict[int, Request] = {}
        self._clock = count(1)
        self._last_turn: dict[tuple[str, ...], int] = {}

    def add(self, id: int, request: Request) -> None:
        """A newcomer joins the back of the line, or a stream of newcomers could starve those who are waiting."""
        waiting = {group for other in self.requests.values() for group in _groups(other)}
        self._last_turn |= dict.fromkeys(set(_groups(request)) - waiting, next(self._clock))
        self.requests[id] = request

    def next(self, running: Iterable[Request]) -> int:
        """Whoever has the fewest rows running, then whoever has gone longest without a turn, then the oldest."""
        rows: Counter[tuple[str, ...]] = Counter()
        for request in running:
            rows.update(dict.fromkeys(_groups(request), request.params.rows))

        def claim(id: int) -> list[tuple[int, int]]:
            return [(rows[group], self._last_turn[group]) for group in _groups(self.requests[id])]

        return min(self.requests, key=claim)

    def admit(self, id: int) -> Request:
        request = self.requests.pop(id)
        self._last_turn |= dict.fromkeys(_groups(request), next(self._clock))
        if not self.requests:
            self._last_turn.clear()
        return request


def share_prefill(unread: list[int], budget: int) -> list[int]:
    """Splits a step's prompt tokens among requests, given oldest first.

    The shortest go first, so that one new line does not wait for a whole window; but the oldest always gets a part.
    """
    shares = [0] * len(unread)
    if unread:
        shares[0] = min(unread[0], budget // 4)
    for at in sorted(range(len(unread)), key=unread.__getitem__):
        shares[at] += min(unread[at] - shares[at], budget - sum(shares))
    return shares


def _groups(request: Request) -> list[tuple[str, ...]]:
    return [(request.server,), (request.server, request.channel)]
