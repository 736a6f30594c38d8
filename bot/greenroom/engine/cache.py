"""Which pages of the key/value cache hold what. The runner owns their memory; there are no tensors here.

Pages form a tree by token prefix: a page holds up to PAGE tokens, and is valid only after exactly the tokens of its
ancestors. A prompt finds pages by its own tokens, so an edit, a reset or another persona simply stops matching.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from greenroom.engine.request import RequestError

PAGE = 64

Tokens = tuple[int, ...]


def pages_for(tokens: int) -> int:
    return -(-tokens // PAGE)


@dataclass(eq=False, slots=True)
class Page:
    number: int
    parent: "Page | None"
    tokens: Tokens = ()
    users: int = 0  # rows of running requests
    children: dict["Page", None] = field(default_factory=dict)


class Cache:
    def __init__(self, pages: int, copy: Callable[[int, int, int], None]) -> None:
        """`copy(source, target, count)` leaves page `target` with the first `count` tokens of page `source`."""
        self.capacity = self.unpromised = pages
        self._copy = copy
        self._root = Page(-1, None)
        self._roots: WeakKeyDictionary[Any, Page] = WeakKeyDictionary()
        self._free = list(reversed(range(pages)))
        # Least recently used first. Rows let go of their last page first, so the first here never has children.
        self._idle: dict[Page, None] = {}

    def open(self, prompt: Tokens, rows: int, new_tokens: int, variant: Any = None) -> "PagedSequence | None":
        """Promises the most pages that the request can need, so that a running request never runs out.

        Each `variant` of the model has a tree of its own.
        """
        shared = len(prompt) // PAGE
        promised = shared + rows * (pages_for(len(prompt) + new_tokens) - shared)
        if promised > self.capacity:
            raise RequestError("it needs more than the whole cache: raise model.cache_mb, or use fewer beams")
        if promised > self.unpromised:
            return None
        self.unpromised -= promised

        # The last token is always read again, for its logits.
        root = self._root if variant is None else self._roots.setdefault(variant, Page(-1, None))
        page, count = self._longest_match(root, prompt[:-1])
        path: list[Page] = []
        while page.parent:
            path.insert(0, page)
            page = page.parent
        # A page that matches in part is copied, unless nobody else is writing to it and all that it holds is ours.
        borrowed = path.pop() if path and count < PAGE and (path[-1].users or len(path[-1].tokens) > count) else None
        self.hold(path)
        if borrowed:
            path.append(self.new_page(path[-1] if path else root, borrowed, count))
        return PagedSequence(self, root, path, promised, variant)

    def new_page(self, parent: Page, source: Page | None = None, count: int = 0) -> Page:
        """A held page to follow `parent`, starting with `count` tokens of `source`."""
        if not self._free:
            self._drop(next(iter(self._idle)))
        page = Page(self._free.pop(), parent, source.tokens[:count] if source else (), users=1)
        parent.children[page] = None
        self._copy((source or page).number, page.number, count)
        return page

    def hold(self, pages: Iterable[Page]) -> None:
        for page in pages:
            page.users += 1
            self._idle.pop(page, None)

    def release(self, pages: list[Page], *, keep: bool) -> None:
        for page in reversed(pages):
            page.users -= 1
            if not page.users:
                self._idle[page] = None
                if not (keep or page.children):
                    self._drop(page)

    def _drop(self, page: Page) -> None:
        assert page.parent and not page.children
        del self._idle[page], page.parent.children[page]
        self._free.append(page.number)

    def _longest_match(self, root: Page, tokens: Tokens) -> tuple[Page, int]:
        """The last page that matches, and in how many tokens."""
        matched, at = [root], 0  # several, if equal prompts were read at the same time
        while True:
            wanted = tokens[at : at + PAGE]
            children = [child for page in matched for child in page.children]
            whole = [child for child in children if child.tokens == wanted] if len(wanted) == PAGE else []
            if not whole:
                break
            matched, at = whole, at + PAGE
        best, count = matched[0], 0
        for child in children:
            while count < len(wanted) and child.tokens[: count + 1] == wanted[: count + 1]:
                best, count = child, count + 1
        return best, count or PAGE


class PagedSequence:
    """Rows share pages until one writes to a page that another also holds."""

    def __init__(self, cache: Cache, root: Page, path: list[Page], promised: int, variant: Any) -> None:
        self.variant, self._root = variant, root
        self.length = sum(len(page.tokens) for page in path)
        self._cache, self._rows, self._promised = cache, [path], promised

    def append(self, tokens: list[list[int]]) -> list[list[int]]:
        """Makes room for each row's tokens, which the runner must then write. Returns each row's page numbers."""
        cache = self._cache
        for path, new in zip(self._rows, tokens, strict=True):
            if self.length % PAGE and path[-1].users > 1:
                shared = path.pop()
                path.append(cache.new_page(path[-1] if path else self._root, shared, len(shared.tokens)))
                cache.release([shared], keep=True)
            while new:
                if not path or len(path[-1].tokens) == PAGE:
                    path.append(cache.new_page(path[-1] if path else self._root))
                room = PAGE - len(path[-1].tokens)
                path[-1].tokens += tuple(new[:room])
                new = new[room:]
        self.length += len(tokens[0])
        return [[page.number for page in path] for path in self._rows]

    def reorder(self, parents: list[int]) -> None:
        old, self._rows = self._rows, [self._rows[parent].copy() for parent in parents]
        for path in self._rows:
            self._cache.hold(path)
        for path in old:
            self._cache.release(path, keep=False)  # or lost beams would push other channels out

    def free(self) -> None:
        for number, path in enumerate(self._rows):
            self._cache.release(path, keep=number == 0)
        self._cache.unpromised += self._promised
