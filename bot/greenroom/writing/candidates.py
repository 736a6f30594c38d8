"""The candidates of `best_of`, and how many to sample."""

from dataclasses import dataclass

from greenroom.engine.request import Candidate
from greenroom.personas.resolved import ResolvedPersona

# The most candidates for one reply. A chat model's are slower to write, and fewer of them are bad.
BASE_MODEL_CANDIDATES = 12
CHAT_MODEL_CANDIDATES = 4
# The most for all the replies that are waiting.
BUSY_CANDIDATES = 32


@dataclass(frozen=True)
class Choice:
    """One of the model's samples, and its text as it would be posted."""

    text: str
    sample: Candidate


def auto_best_of(role: ResolvedPersona, queued: int) -> int:
    """What `best_of: auto` means while that many other replies are waiting."""
    most = CHAT_MODEL_CANDIDATES if role.layout.instructed else BASE_MODEL_CANDIDATES
    return max(2, min(most, BUSY_CANDIDATES // (queued + 1)))
