"""Make the README's animation: a script teaches four rooms by key presses, on the real page in Chromium."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium as gym
from PIL import Image
from playwright.sync_api import sync_playwright

from goodbot.people.planning import FiniteWorld

REACTION_MS, FRAME_MS = 300, 130
SIZE = {"width": 1150, "height": 800}


def teach(page, url):
    """Screenshots of one episode with presses, and then of what it has learned."""
    world = gym.make("goodbot/FourRooms-v0").unwrapped
    values = dict(zip(world.cells, FiniteWorld.of(world).optimal_values(0.9).max(axis=1), strict=True))
    frames, shots = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(json.loads(text))))
    page.goto(url)
    page.wait_for_selector("#action:has-text('Ready')")
    shots += [page.screenshot()] * 8

    def cells():
        return [tuple(frame["scene"]["agent"]) for frame in frames if frame["type"] == "frame"]

    def next_step():
        seen = len(cells())
        while len(cells()) == seen:
            page.wait_for_timeout(10)
        page.wait_for_timeout(40)
        shots.append(page.screenshot())
        return cells()[-2:]

    page.keyboard.press("Space")
    while world.mark(world.cells.index(cells()[-1])) != "G":
        before, after = next_step()
        page.wait_for_timeout(REACTION_MS)
        good = values[after] > values[before] or world.mark(world.cells.index(after)) == "G"
        page.keyboard.press("ArrowUp" if good else "ArrowDown")
        shots.append(page.screenshot())
    page.keyboard.press("s")
    while "On its own" not in page.text_content("#lead"):
        next_step()
    return shots + shots[-1:] * 15


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    command = [sys.executable, "-m", "goodbot", "teach", "goodbot/FourRooms-v0", "--no-browser", "--data", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            shots = teach(browser.new_page(viewport=SIZE), server.stdout.readline().split()[-1])
        finally:
            server.terminate()
first, *rest = (Image.open(io.BytesIO(shot)).convert("RGB").resize((805, 560)) for shot in shots)
first.save(Path(__file__).with_name("lesson.webp"), save_all=True, append_images=rest, duration=FRAME_MS, quality=40)
