"""The server itself: routing, authorisation, rate limits and faults."""

import json
import re
from dataclasses import dataclass

from aiohttp import web

from tests.local_discord.gateway import Gateway
from tests.local_discord.interactions import Interactions
from tests.local_discord.limits import Limited, Limits
from tests.local_discord.members import Members
from tests.local_discord.rest import Rest
from tests.local_discord.rules import Refusal
from tests.local_discord.webhooks import Webhooks
from tests.local_discord.world import World


@dataclass
class Fault:
    route: str  # a pattern for "METHOD /path"
    outcome: object  # a status, or a Limited
    applied: bool  # whether Discord has carried out the request by then


class LocalDiscord(Members):
    token = "local.test-token.0123456789"

    def __init__(self, time_scale=0.02):
        self.world, self.limits = World(), Limits(time_scale)
        self.gateway, self.rest = Gateway(self), Rest(self)
        self.interactions, self.webhooks = Interactions(self), Webhooks(self)
        self.posts = []  # all that the bot ever sent to channels
        self.pings = []
        self.refusals = []
        self.faults = []
        self.requests = []  # each as "METHOD /path"

    async def __aenter__(self):
        api = web.Application(middlewares=[self._as_discord], client_max_size=25 << 20)
        api.add_routes([*self.rest.routes(), *self.interactions.routes(), *self.webhooks.routes()])
        app = web.Application(client_max_size=25 << 20)
        app.add_routes([web.get("/gw", self.gateway.handle)])
        app.add_subapp("/api/v10", api)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.gateway_url = f"ws://127.0.0.1:{self.port}/gw"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def fail_next(self, route, outcome, applied=False):
        self.faults.append(Fault(route, outcome, applied))

    @web.middleware
    async def _as_discord(self, request, handler):
        headers = {}
        try:
            if "token" not in request.match_info and request.headers.get("Authorization") != f"Bot {self.token}":
                raise Refusal(401, 0, "401: Unauthorized")
            headers = self.limits.take(request)
            status, body = 200, await self._with_faults(request, handler)
        except Limited as limited:
            status, body, headers = 429, limited.body, limited.headers
        except Refusal as refusal:
            self.refusals.append(refusal)
            status, body = refusal.status, {"code": refusal.code, "message": refusal.message}
        if body is None:
            return web.Response(status=204, headers=headers)
        # discord.py parses a body only if its type has no charset.
        headers["Content-Type"] = "application/json"
        return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)

    async def _with_faults(self, request, handler):
        line = f"{request.method} {request.path.removeprefix('/api/v10')}"
        self.requests.append(line)
        fault = next((fault for fault in self.faults if re.fullmatch(fault.route, line)), None)
        if not fault:
            return await handler(request)
        self.faults.remove(fault)
        if fault.applied:
            await handler(request)
        raise fault.outcome if isinstance(fault.outcome, Limited) else Refusal(fault.outcome, 0, "A fault")
