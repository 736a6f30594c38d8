import subprocess
import sys

SCRIPT = """
import logging
from greenroom.logs import start_logging
start_logging(secret="bot.secret")
logging.getLogger("discord.gateway").debug("a message's text")
try:
    raise OSError("timeout to https://discord.com/api/v10/webhooks/12/hook-secret/messages/3 as bot.secret")
except OSError:
    logging.getLogger("discord.http").exception("failed")
"""


def test_no_token_and_no_debug_line_reaches_the_log():
    log = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True).stderr
    assert "/webhooks/12/<token>/messages/3 as <token>" in log
    assert "secret" not in log
    assert "text" not in log
