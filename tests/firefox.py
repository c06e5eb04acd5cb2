"""Headless Firefox with no network, driven through its own Marionette protocol on loopback."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PREFERENCES = {
    "marionette.port": 0,  # any free one, which it then writes to MarionetteActivePort
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
PATIENCE = 120  # seconds
ENTER = "\ue007"


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # the greeting
        self.send("NewSession", capabilities={})
        self.send("SetTimeouts", implicit=PATIENCE * 1000)

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def find(self, selector):
        """Waits for the element."""
        [reference] = self.send("FindElement", using="css selector", value=selector)["value"].values()
        return reference

    def texts(self, selector):
        self.find("#map[aria-busy=false]")
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
        return self.send("ExecuteScript", script=script, args=[selector])["value"]

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(profile):
    program = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
    if not program:
        pytest.skip("Firefox is not on PATH")
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--offline", "--marionette", "--no-remote", "--profile", profile]
    environment = {"HOME": str(profile), "PATH": "/usr/bin:/bin", "MOZ_CRASHREPORTER_DISABLE": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
            while not (port.exists() and port.read_text().strip()):
                assert process.poll() is None, "Firefox stopped"
                assert time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), 2 * PATIENCE) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
