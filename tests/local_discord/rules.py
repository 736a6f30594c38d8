"""Discord's limits on what a bot sends, and its error codes."""

import re

MANAGE_CHANNELS, MANAGE_GUILD, VIEW, SEND, MANAGE_MESSAGES = 1 << 4, 1 << 5, 1 << 10, 1 << 11, 1 << 13
HISTORY, MANAGE_WEBHOOKS, SEND_IN_THREADS = 1 << 16, 1 << 29, 1 << 38
CONNECT = 1 << 20
SUPPRESS_EMBEDS, EPHEMERAL = 4, 64
GUILD_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT = 1 << 9, 1 << 12, 1 << 15


class Refusal(Exception):
    def __init__(self, status, code, message):
        super().__init__(f"{status} ({code}): {message}")
        self.status, self.code, self.message = status, code, message


def require(condition, what):
    if not condition:
        raise Refusal(400, 50035, f"Invalid Form Body: {what}")


def check_content(body, editing=False):
    content = body.get("content") or ""
    require(len(content) <= 2000, "content is over 2000 characters")
    require(len(str(body.get("nonce", ""))) <= 25, "nonce is over 25 characters")
    rows = body.get("components") or []
    ids = [button["custom_id"] for row in rows for button in row["components"]]
    require(len(rows) <= 5 and all(len(row["components"]) <= 5 for row in rows), "too many buttons")
    require(len(set(ids)) == len(ids) and all(1 <= len(id) <= 100 for id in ids), "custom_id")
    if not (content.strip() or body.get("embeds") or body.get("attachments") or (editing and "content" not in body)):
        raise Refusal(400, 50006, "Cannot send an empty message")


def check_webhook_name(name):
    reserved = re.search("clyde|discord", name, re.IGNORECASE) or name.lower() in ("everyone", "here")
    require(1 <= len(name) <= 80 and not reserved, "name")


def check_avatar(data):
    require(data is None or re.match("data:image/(png|jpeg|gif);base64,", data), "avatar")


def pings(body, replied_to=None, default=("users", "roles", "everyone")):
    """Who would be notified."""
    allowed = body.get("allowed_mentions")
    kinds = default if allowed is None else allowed.get("parse", ())
    patterns = {"users": r"<@!?\d+>", "roles": r"<@&\d+>", "everyone": r"@everyone|@here"}
    found = [ping for kind in kinds for ping in re.findall(patterns[kind], body.get("content") or "")]
    found += [*(allowed or {}).get("users", ()), *(allowed or {}).get("roles", ())]
    if replied_to and (allowed is None or allowed.get("replied_user")):
        found.append(replied_to["author"]["id"])
    return found


def check_commands(commands):
    require(len(commands) <= 100, "over 100 commands")
    for command in commands:
        _check_option(command)


def _check_option(option):
    require(re.fullmatch(r"[-_\w]{1,32}", option["name"]) and option["name"].islower(), "name")
    require(1 <= len(option["description"]) <= 100, "description")
    require(not (option.get("autocomplete") and option.get("choices")), "autocomplete with choices")
    options = option.get("options", [])
    required = [bool(inner.get("required")) for inner in options]
    require(len(options) <= 25 and required == sorted(required, reverse=True), "options")
    for inner in options:
        _check_option(inner)


def check_choices(choices):
    require(len(choices) <= 25, "over 25 choices")
    require(all(1 <= len(choice["name"]) <= 100 and len(choice["value"]) <= 100 for choice in choices), "choice")
