"""`python launch.py PORT ARGUMENT...` is `greenroom ARGUMENT...`, with discord.py pointed at the local server."""

import sys

import discord
import yarl


def point_at(port):
    discord.http.Route.BASE = f"http://127.0.0.1:{port}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://127.0.0.1:{port}/gw")
    discord.Asset.BASE = f"http://127.0.0.1:{port}/cdn"


if __name__ == "__main__":
    from greenroom.cli.main import main

    point_at(sys.argv.pop(1))
    main()
