"""Headless Chromium and Firefox, driven with real mouse, touch and key events."""

import base64
import json
import os
import select
import shutil
import signal
import socket
import subprocess
from itertools import count

import pytest
from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, Request, TextMessage

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)

_PATIENCE = 120  # seconds
_FLAGS = (
    "--headless",
    "--no-sandbox",  # tests may run as root, and open only pages of our own making
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
)
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "general.smoothScroll": False,
}
# Each key's code in Windows, by which Chromium scrolls, and in WebDriver.
_KEYS = {
    "Enter": (13, "\ue007"),
    "Escape": (27, "\ue00c"),
    "PageUp": (33, "\ue00e"),
    "PageDown": (34, "\ue00f"),
    "ArrowLeft": (37, "\ue012"),
    "ArrowUp": (38, "\ue013"),
    "ArrowRight": (39, "\ue014"),
    "ArrowDown": (40, "\ue015"),
}


class Browser:
    """What the two have in common. Both take numbered commands in JSON, and tell of events in between."""

    def __init__(self, command, **pipes):
        self._process = subprocess.Popen(command, start_new_session=True, **pipes)
        self._numbers, self._events, self._session = count(1), [], {}

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()

    def send(self, method, **params):
        number = next(self._numbers)
        self._write(json.dumps({"id": number, "method": method, "params": params, **self._session}))
        while (answer := self._receive()).get("id") != number:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path, width=1400, height=800):
        self._resize(width, height)
        self._events.clear()
        self._load(path.as_uri())
        self.settle()

    def settle(self):
        """Waits until each pane has its drawing, a click has been taken, and the frame is laid out."""
        self.ask("""(async () => {
            do await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
            while (document.querySelector(".drawing:empty, [aria-busy]") && performance.now() < 30000);
        })()""")

    def texts(self, selector):
        return self.ask(f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => it.textContent)")

    def click(self, selector, text=""):
        """On the first such element that holds the text."""
        x, y = self.ask(f"""(() => {{
            const all = [...document.querySelectorAll({json.dumps(selector)})];
            const element = all.find((it) => it.textContent.includes({json.dumps(text)}));
            element.scrollIntoView({{block: "nearest", inline: "nearest"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        self.drag((x, y), (x, y))

    def type(self, text):
        for letter in text:
            self.press(letter)

    def _told(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def _receive(self):
        self._events.append(json.loads(self._read()))
        return self._events[-1]


def _find(program):
    found = shutil.which(program)
    assert found, f"{program} is not installed (on Debian, the package has that name)"
    return found


class Chromium(Browser):
    """Through the DevTools pipe."""

    def __init__(self, profile):
        # Chromium reads commands from descriptor 3 and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-"]
        command = [*shell, _find("chromium"), *_FLAGS, f"--user-data-dir={profile}", "about:blank"]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread = b""
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.send(f"{domain}.enable")

    def ask(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def drag(self, start, end):
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def double_click(self, at):
        for clicks in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                self.send(
                    "Input.dispatchMouseEvent", type=kind, x=at[0], y=at[1], button="left", clickCount=clicks
                )
        self.settle()

    def scroll(self, at, pixels):
        self.send("Input.dispatchMouseEvent", type="mouseWheel", x=at[0], y=at[1], deltaX=0, deltaY=pixels)
        self.settle()

    def touch(self, starts, ends):
        for kind, points in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
            self.send("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)
        self.settle()

    def press(self, key):
        more = {"windowsVirtualKeyCode": _KEYS[key][0]} if key in _KEYS else {"text": key}
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, **more)
        self.settle()

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])

    def print(self):
        """Gives the PDF."""
        return base64.b64decode(self.send("Page.printToPDF", preferCSSPageSize=True)["data"])

    @property
    def complaints(self):
        """Script errors, and whatever the page's policy refused."""
        return self._told("Runtime.exceptionThrown") + self._told("Log.entryAdded")

    @property
    def requests(self):
        urls = (event["request"]["url"] for event in self._told("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    def _resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def _load(self, url):
        self.send("Page.navigate", url=url)
        while not self._told("Page.loadEventFired"):
            self._receive()

    def _write(self, text):
        self._process.stdin.write(text.encode() + b"\0")
        self._process.stdin.flush()

    def _read(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], _PATIENCE)[0], "Chromium does not answer"
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return message


class Firefox(Browser):
    """Through WebDriver BiDi, on a loopback port that Firefox chooses."""

    def __init__(self, profile):
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        flags = ("--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
        command = [shutil.which("firefox") or _find("firefox-esr"), *flags, "about:blank"]
        home = os.environ | {"HOME": str(profile)}
        super().__init__(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0, env=home)
        port = self._await_port()
        self._socket = socket.create_connection(("127.0.0.1", port), _PATIENCE)
        self._link = WSConnection(ConnectionType.CLIENT)
        self._socket.sendall(self._link.send(Request(f"127.0.0.1:{port}", "/session")))
        assert isinstance(self._next_frame(), AcceptConnection)
        self.send("session.new", capabilities={})
        self._tab = {"context": self.send("browsingContext.create", type="tab")["context"]}
        self.send(
            "session.subscribe",
            events=["log.entryAdded"],
            contexts=[*self._tab.values()],
        )

    def close(self):
        self._socket.close()
        super().close()

    def ask(self, expression):
        # As JSON, since BiDi wraps each value with its type.
        wrapped = f"(async () => JSON.stringify([await ({expression})]))()"
        answer = self.send("script.evaluate", expression=wrapped, target=self._tab, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])[0]

    def drag(self, start, end):
        self._act(_stroke("mouse", "mouse", start, end))

    def double_click(self, at):
        clicks = _stroke("mouse", "mouse", at, at)
        self._act(clicks | {"actions": clicks["actions"] * 2})

    def scroll(self, at, pixels):
        turn = {"type": "scroll", "x": round(at[0]), "y": round(at[1]), "deltaX": 0, "deltaY": pixels}
        self._act({"type": "wheel", "id": "wheel", "actions": [turn]})

    def touch(self, starts, ends):
        self._act(
            *(_stroke("touch", f"finger{n}", *way) for n, way in enumerate(zip(starts, ends, strict=True)))
        )

    def press(self, key):
        actions = [
            {"type": kind, "value": _KEYS[key][1] if key in _KEYS else key} for kind in ("keyDown", "keyUp")
        ]
        self._act({"type": "key", "id": "keys", "actions": actions})

    def screenshot(self):
        return base64.b64decode(self.send("browsingContext.captureScreenshot", **self._tab)["data"])

    def print(self):
        """Gives the PDF."""
        return base64.b64decode(self.send("browsingContext.print", **self._tab)["data"])

    @property
    def complaints(self):
        """Script errors."""
        return self._told("log.entryAdded")

    def _act(self, *sources):
        self.send("input.performActions", actions=sources, **self._tab)
        self.send("input.releaseActions", **self._tab)  # or the next click would count as a second one
        self.settle()

    def _resize(self, width, height):
        self.send("browsingContext.setViewport", viewport={"width": width, "height": height}, **self._tab)

    def _load(self, url):
        self.send("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def _await_port(self):
        line = b""
        while b"BiDi listening on" not in line:
            assert select.select([self._process.stderr], [], [], _PATIENCE)[0], "Firefox does not answer"
            line = self._process.stderr.readline()
            assert line, "Firefox has ended"
        return int(line.rpartition(b":")[2])

    def _write(self, text):
        self._socket.sendall(self._link.send(TextMessage(text)))

    def _read(self):
        frames = [self._next_frame()]
        while not frames[-1].message_finished:
            frames.append(self._next_frame())
        return "".join(frame.data for frame in frames)

    def _next_frame(self):
        while (frame := next(self._link.events(), None)) is None:
            more = self._socket.recv(1 << 20)
            assert more, "Firefox has ended"
            self._link.receive_data(more)
        return frame


def _stroke(kind, name, start, end):
    to_start, to_end = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
    actions = [to_start, {"type": "pointerDown", "button": 0}, to_end, {"type": "pointerUp", "button": 0}]
    return {"type": "pointer", "id": name, "parameters": {"pointerType": kind}, "actions": actions}
