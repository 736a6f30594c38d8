"""Abusive and explicit texts are not posted."""

from dataclasses import dataclass

from greenroom.config.filtering import Rules
from greenroom.domain import ChannelRef
from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import says
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.scene import Scene

LIMITS = {"mild": 0.7, "standard": 0.3, "strict": 0.15}


@dataclass
class ContentFilter:
    """Applies a channel's `filter` settings. `abusive` and `listed_word` are veto hooks, named as `/inspect` shows."""

    catalog: Catalog
    reviewer: Reviewer

    async def abusive(self, scene: Scene, text: str) -> bool:
        return await self._is_abusive(scene.place, text)

    async def listed_word(self, scene: Scene, text: str) -> bool:
        return self._has_listed_word(scene.place, text)

    async def rejects(self, place: ChannelRef, text: str) -> bool:
        """Makes both checks on a text that is not a persona's."""
        return self._has_listed_word(place, text) or await self._is_abusive(place, text)

    def _rules(self, place: ChannelRef) -> Rules:
        return self.catalog.config.settings.filter.rules_in(place.id, place.parent)

    async def _is_abusive(self, place: ChannelRef, text: str) -> bool:
        level = self._rules(place).strictness
        if level == "off":
            return False
        return await self.reviewer.abuse(text, story=level != "strict") >= LIMITS[level]

    def _has_listed_word(self, place: ChannelRef, text: str) -> bool:
        folded = _plain(text)
        return any(says(folded, _plain(word)) for word in self._rules(place).words)


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
