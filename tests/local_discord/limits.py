"""Rate limits. Discord does not publish the sizes; these are the commonly observed ones."""

import time

PER_CHANNEL, PER_WEBHOOK, GLOBAL = (5, 5.0), (5, 2.0), (50, 1.0)
# No header shows these two: a channel's posts through all its webhooks, and its edits of messages over an hour old.
WEBHOOK_POSTS_PER_CHANNEL, OLD_EDITS_PER_CHANNEL = (30, 60.0), (3, 6.0)


class Limited(Exception):
    def __init__(self, seconds, scope="user", code=0):
        self.body = {"message": "You are being rate limited.", "retry_after": seconds, "global": scope == "global"}
        self.body["code"] = code
        # discord.py retries a 429 only if it has a Via header.
        self.headers = {"Via": "1.1 google", "Retry-After": str(seconds), "X-RateLimit-Scope": scope}


class Limits:
    def __init__(self, time_scale):
        self.time_scale = time_scale  # most tests shorten the periods
        self.exceeded = 0
        self._buckets = {}

    def take(self, request):
        """Returns the headers for the response, or raises Limited."""
        ids = request.match_info
        if "interaction-" in ids.get("token", ""):
            return {}
        if "token" in ids:
            return self._take("webhook", ids["webhook"], *PER_WEBHOOK)
        self._take("global", "", *GLOBAL)
        if request.method != "GET" and "/messages" in request.path:
            return self._take(f"messages-{request.method}", ids["channel"], *PER_CHANNEL)
        return {}

    def take_webhook_post(self, channel):
        self._take("webhook posts", channel["id"], *WEBHOOK_POSTS_PER_CHANNEL)

    def take_old_edit(self, channel):
        self._take("old edits", channel["id"], *OLD_EDITS_PER_CHANNEL, code=30046)

    def _take(self, name, owner, limit, period, code=0):
        now = time.monotonic()
        used, resets = self._buckets.get((name, owner), (0, 0))
        if now >= resets:
            used, resets = 0, now + period * self.time_scale
        if used >= limit:
            self.exceeded += 1
            raise Limited(resets - now, "global" if name == "global" else "user", code)
        self._buckets[name, owner] = used + 1, resets
        values = {"Limit": limit, "Remaining": limit - used - 1, "Bucket": name, "Reset-After": resets - now}
        return {
            f"X-RateLimit-{key}": str(value) for key, value in (values | {"Reset": time.time() + resets - now}).items()
        }
