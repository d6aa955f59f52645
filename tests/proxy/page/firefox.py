"""A stock Firefox, driven through Marionette. Playwright needs a build of its own."""

import json
import socket

from tests.servers import Server, find_program, wait_until

_NO_BACKGROUND_REQUESTS = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
ENTER, TAB = "\ue007", "\ue004"


class Firefox(Server):
    def __init__(self):
        self.program = find_program("firefox-esr")
        super().__init__()
        self.environment = {"HOME": self.folder, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        preferences = _NO_BACKGROUND_REQUESTS | {"marionette.port": self.port}
        lines = [
            f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()
        ]
        (self.folder / "user.js").write_text("\n".join(lines))

    def command(self):
        return [self.program, "--headless", "--marionette", "--no-remote", "--profile", self.folder]

    def is_ready(self):
        with socket.create_connection(("127.0.0.1", self.port), 60) as connection:
            self._stream = connection.makefile("rwb")  # It keeps the connection open.
        self._receive()
        return self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise RuntimeError(error["message"])
        return result

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))

    def evaluate(self, expression):
        """In the expression, `$(selector)` gives the matching elements, those in the trees included."""
        script = f"""
            const trees = [...document.querySelectorAll("dcproxy-tree")];
            const roots = [document, ...trees.map((tree) => tree.shadowRoot)];
            const $ = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
            return {expression};"""
        return self.send("ExecuteScript", script=script)["value"]

    def find(self, selector, text=""):
        """Waits for a visible element that holds the text."""
        shown = "$(%s).filter((each) => (each.closest('select') ?? each).checkVisibility())"
        expression = f"{shown % json.dumps(selector)}.find((each) => each.textContent.includes({text!r}))"
        return wait_until(lambda: self.evaluate(expression), what=f"{selector} with {text!r}")

    def click(self, selector, text=""):
        [reference] = self.find(selector, text).values()
        self.send("ElementClick", id=reference)

    def press(self, keys):
        strokes = [{"type": motion, "value": key} for key in keys for motion in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])
