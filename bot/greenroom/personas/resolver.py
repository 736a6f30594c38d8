"""Which persona speaks in a channel, and with which preset."""

from dataclasses import replace

from greenroom.domain import ChannelSettings
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona


def persona_in(catalog: Catalog, channel: ChannelSettings, asked: str | None = None) -> ResolvedPersona:
    """The channel's preset is for its own persona. A guest who is `asked` keeps theirs."""
    own = catalog.roles.get(channel.persona or "") or catalog.roles[catalog.default]
    if asked in catalog.roles and asked != own.id:
        return catalog.roles[asked]
    if channel.preset in catalog.presets and channel.persona in (None, own.id):
        return replace(own, decoding=catalog.presets[channel.preset], preset=channel.preset)
    return own
