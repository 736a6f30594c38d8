"""Abusive and explicit replies are not shown. A veto hook."""

from dataclasses import dataclass

from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import says
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.scene import Scene

LIMITS = {"mild": 0.7, "standard": 0.3, "strict": 0.15}


@dataclass
class ContentFilter:
    catalog: Catalog
    reviewer: Reviewer

    async def abusive(self, scene: Scene, text: str) -> bool:
        level = self.catalog.config.settings.filter.rules_in(scene.place.id, scene.place.parent).strictness
        return level != "off" and await self.reviewer.abuse(text, story=level != "strict") >= LIMITS[level]

    async def listed_word(self, scene: Scene, text: str) -> bool:
        words = self.catalog.config.settings.filter.rules_in(scene.place.id, scene.place.parent).words
        folded = _plain(text)
        return any(says(folded, _plain(word)) for word in words)


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
