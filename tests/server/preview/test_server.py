"""The preview server's network exposure, and its shutdown."""

import os
import re
import signal
import time
import urllib.error
import urllib.request

import psutil
import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_the_server_is_loopback_only_and_exits_cleanly_during_start_up(workspace, signal_number):
    process = workspace.start_command("watch", "--port", 0, start_new_session=True)
    url = re.search(r"http://\S+", process.stdout.readline())[0]
    server = psutil.Process(process.pid)
    bound_addresses = [connection.laddr.ip for connection in server.net_connections()]
    with pytest.raises(urllib.error.HTTPError, match="400"):
        urllib.request.urlopen(urllib.request.Request(url, headers={"Host": "other.example"}))
    while not any(child.children() for child in server.children()):
        assert process.poll() is None
        time.sleep(0.05)
    time.sleep(0.3)  # so that the render workers are importing Manim
    os.killpg(process.pid, signal_number)
    _, stderr = process.communicate(timeout=30)
    assert "Traceback" not in stderr
    assert process.returncode == 0
    assert bound_addresses == ["127.0.0.1"]
