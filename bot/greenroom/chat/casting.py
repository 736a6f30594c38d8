"""Which persona speaks in a channel, and with which preset."""

from dataclasses import replace

from greenroom.chat.types import Notice
from greenroom.config.catalog import Catalog
from greenroom.config.role import Role
from greenroom.store.records import Channel, Place
from greenroom.store.store import Store


class Casting:
    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog, self._store = catalog, store

    async def current(self, place: Place) -> Role:
        return self.cast(await self._store.channels.get(place))

    def cast(self, channel: Channel, asked: str | None = None) -> Role:
        """The channel's preset is for its own persona. A guest who is `asked` keeps theirs."""
        roles, presets = self._catalog.roles, self._catalog.presets
        own = roles.get(channel.persona or "") or roles[self._catalog.default]
        if asked in roles and asked != own.id:
            return roles[asked]
        if channel.preset in presets and channel.persona in (None, own.id):
            return replace(own, decoding=presets[channel.preset], preset=channel.preset)
        return own

    async def drop_lost_choices(self, place: Place, channel: Channel) -> Notice | None:
        """A thread pins what it falls back on, since the lost choice may be its parent's."""
        role = self.cast(channel)
        pinned = role.id if place.parent else None
        if channel.persona and channel.persona != role.id:
            await self._store.channels.configure(place, persona=pinned, preset=None)
            return Notice(f"The persona '{channel.persona}' is gone, so {role.persona.name} takes over.", failed=False)
        if channel.preset and channel.preset != role.preset:
            await self._store.channels.configure(place, persona=pinned or channel.persona, preset=None)
            return Notice(f"The preset '{channel.preset}' is gone, so the persona's own is back.", failed=False)
        return None
