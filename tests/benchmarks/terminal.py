"""The app in a pseudo-terminal, beside a bare Textual app."""

import argparse
import fcntl
import os
import pty
import random
import re
import select
import struct
import subprocess
import sys
import termios
from statistics import median, quantiles
from time import perf_counter

import psutil

FRAME_MS = 1000 / 30
BARE = """
import numpy
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("paused", markup=False)

    def on_key(self, event):
        self.query_one(Static).update("[2 SARSA]" if event.key == "2" else "[3 Q-learning]")

Bare().run()
"""


class Terminal:
    def __init__(self, *arguments, size=(140, 42)):
        self.screen, side = pty.openpty()
        fcntl.ioctl(side, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Installed packages have bytecode.
        self.process = subprocess.Popen(
            [sys.executable, *arguments], stdin=side, stdout=side, stderr=side, env=environment
        )
        os.close(side)
        self.first_frame_ms = self.time_until(b"paused")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def press(self, keys):
        os.write(self.screen, keys.encode())

    def time_until(self, text):
        started, tail = perf_counter(), b""
        while text not in tail:
            if perf_counter() > started + 20 or not select.select([self.screen], [], [], 20)[0]:
                raise TimeoutError(f"{text} never appeared")
            tail = tail[-100:] + os.read(self.screen, 1 << 16)
        return (perf_counter() - started) * 1000

    def watch(self, seconds):
        deadline, chunks = perf_counter() + seconds, []
        while (left := deadline - perf_counter()) > 0:
            if select.select([self.screen], [], [], left)[0]:
                chunks.append(os.read(self.screen, 1 << 16))
        return re.sub(rb"\x1b\[[\d;?]*[a-zA-Z]", b"", b"".join(chunks)).decode(errors="replace")

    def key_to_paint(self):
        """Switching agents redraws the whole screen, so it is the costliest ordinary key."""
        times, jitter = [], random.Random(0)
        for key, text in [("3", b"[3 Q-learning]"), ("2", b"[2 SARSA]")] * 30:
            self.watch(0.05 + jitter.random() / 30)
            self.press(key)
            times.append(self.time_until(text))
        middle, worst = median(times), quantiles(times, n=20)[-1]
        return f"{middle:.0f} ms, 95% within {worst:.0f} ms = {worst / FRAME_MS:.1f} frames"

    def pace(self, seconds):
        steps = re.findall(r"step ([\d,]+) +playing", self.watch(seconds))
        first, last = (int(steps[end].replace(",", "")) for end in (0, -1))
        return f"{len(steps) / seconds:.1f} frames/s, {(last - first) / seconds:,.0f} steps/s"


def first_frames(world):
    times = {"bare": [], "tdlab": []}
    for _ in range(9):
        for name, arguments in [("bare", ["-c", BARE]), ("tdlab", ["-m", "tui", "--world", world])]:
            with Terminal(*arguments) as terminal:
                times[name].append(terminal.first_frame_ms)
    bare, ours = median(times["bare"]), median(times["tdlab"])
    return f"{ours:.0f} ms, bare {bare:.0f} ms = {ours / bare:.2f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5, help="of play before memory is read")
    parser.add_argument("--world", default="cliff")
    options = parser.parse_args()
    print("first frame             ", first_frames(options.world))
    with Terminal("-c", BARE) as bare:
        print("key to paint, bare app  ", bare.key_to_paint())
    with Terminal("-m", "tui", "--world", options.world) as app:
        process = psutil.Process(app.process.pid)
        app.press("3g20000\r")
        app.watch(2)
        app.press("2g20000\r")
        app.watch(2)
        print("key to paint, paused    ", app.key_to_paint())
        process.cpu_percent()
        app.watch(5)
        print(f"CPU while paused         {process.cpu_percent():.1f}%")
        app.press("+" * 12 + " ")
        print("key to paint, flat out  ", app.key_to_paint())
        for key, name in [("1", "Monte Carlo"), ("3", "Q-learning"), ("2", "SARSA")]:
            app.press(key)
            app.watch(1)
            print(f"flat out, {name:<14}", app.pace(5))
        for _ in range(round(options.minutes * 60)):
            app.watch(1)
        print(
            f"memory after {options.minutes:g} minutes   {process.memory_info().rss / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main()
