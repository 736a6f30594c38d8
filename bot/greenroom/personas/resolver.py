"""Which persona speaks in a channel, and with which preset."""

from dataclasses import replace

from greenroom.domain import ChannelRef, ChannelSettings
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.replies.updates import Notice
from greenroom.store.store import Store


class PersonaResolver:
    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog, self._store = catalog, store

    async def current(self, place: ChannelRef) -> ResolvedPersona:
        return self.cast(await self._store.channels.get(place))

    def cast(self, channel: ChannelSettings, asked: str | None = None) -> ResolvedPersona:
        """The channel's preset is for its own persona. A guest who is `asked` keeps theirs."""
        roles, presets = self._catalog.roles, self._catalog.presets
        own = roles.get(channel.persona or "") or roles[self._catalog.default]
        if asked in roles and asked != own.id:
            return roles[asked]
        if channel.preset in presets and channel.persona in (None, own.id):
            return replace(own, decoding=presets[channel.preset], preset=channel.preset)
        return own

    async def drop_lost_choices(self, place: ChannelRef, channel: ChannelSettings) -> Notice | None:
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
