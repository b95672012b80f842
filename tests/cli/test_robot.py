"""`goodbot robot`, from the command line and through Chromium. The real robot is the loopback stand-in."""

import json
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from goodbot.worlds.robot.driving import STILL
from goodbot.worlds.robot.guard import Hazard
from goodbot.worlds.robot.settings import load_settings
from goodbot.worlds.robot.stand_in import StandIn


@pytest.fixture
def bridge(tmp_path):
    with StandIn() as stand_in:
        (tmp_path / "robot.toml").write_text(f'address = "{stand_in.address}"\ncamera_timeout_s = 1\n')
        yield stand_in


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(page):
    expect(page.locator("#lead")).not_to_contain_text("Getting ready")
    page.keyboard.press("Space")
    expect(page.locator("#run-text")).to_have_text("Pause")


def click_on(page, selector, x, y):
    box = page.locator(selector).bounding_box()
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def test_a_policy_taught_in_simulation_drives_the_real_robot(goodbot_command, serve, open_page, bridge):
    taught = goodbot_command(
        *["teach", "goodbot/TurtleBot-v0", "--method", "coach", "--minutes", "2", "--simulated", "--no-browser"]
    )
    assert "passed the follow test from" in taught.stdout, taught.stderr
    policy = taught.stdout.split("Policy: ")[1].strip()
    page = open_page(serve("robot", "teach", "--robot", "robot.toml", "--method", "coach", "--policy", policy).url)
    expect(page.locator("#guide-steps")).to_contain_text("Esc stops the robot")
    assert bridge.commands == []
    start(page)
    wait_until(lambda: (ball := bridge.room.sight("ball")).distance_m < 1.3 and abs(ball.bearing_rad) < 0.25)


def test_every_way_of_stopping_sends_zero(serve, open_page, bridge):
    served = serve("robot", "teach", "hide", "--robot", "robot.toml", "--method", "coach")
    hide_page = "Object.defineProperty(document, 'hidden', {value: true}); "
    hide_page += "document.dispatchEvent(new Event('visibilitychange'))"
    stops = [
        lambda page: page.keyboard.press("Space"),
        lambda page: page.keyboard.press("Escape"),
        lambda page: page.evaluate(hide_page),
        lambda page: page.close(),
        lambda page: bridge.hazards.add(Hazard.CLIFF),
    ]
    if sys.platform != "win32":
        stops.append(lambda page: served.process.send_signal(signal.SIGINT))
    for stop in stops:
        bridge.hazards.clear()
        page = open_page(served.url)
        start(page)
        page.keyboard.down("4")
        wait_until(lambda: bridge.velocity != STILL)
        stop(page)
        wait_until(lambda: bridge.commands[-1][1] == STILL)
        if bridge.hazards:
            expect(page.locator("body")).to_contain_text("edge of a drop")
        time.sleep(0.4)
        since = len(bridge.commands)
        time.sleep(0.4)
        assert all(velocity == STILL for _, velocity in bridge.commands[since:])
    assert bridge.rejected == []


def test_the_person_drags_adds_and_removes_items(serve, open_page, accessible):
    page, frames = open_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(json.loads(text))))
    page.goto(serve("robot", "teach", "alternate", "--method", "coach").url)

    def wait_for_items(condition):
        def is_true():
            page.wait_for_timeout(10)
            return condition([frame["scene"]["movable"] for frame in frames if "scene" in frame][-1])

        wait_until(is_true)

    expect(page.locator("#title")).to_have_text("Teach: TurtleBot")
    expect(page.locator("#guide-steps li")).to_have_count(5)
    expect(page.locator("#curve")).to_be_hidden()
    expect(page.locator("#items button")).to_have_count(2)
    accessible(page)
    click_on(page, "#stage", 1 / 8.4, 4 / 5)
    wait_for_items(lambda items: items["ball"] == pytest.approx([1, 4], abs=0.05))
    click_on(page, "#stage", 7 / 8.4, 1 / 5)  # On the camera's picture.
    page.locator("#items button", has_text="cylinder").click()
    wait_for_items(lambda items: items["cylinder"] is not None and items["ball"] == pytest.approx([1, 4], abs=0.05))
    page.locator("#items button", has_text="ball").click()
    wait_for_items(lambda items: items["ball"] is None and items["cylinder"] is not None)


def test_colours_are_picked_by_clicking(serve, open_page, bridge, tmp_path, accessible):
    with (tmp_path / "robot.toml").open("a") as file:
        file.write('ball_colour = "#2040ff"\n')
    bridge.room.place("ball", bridge.room.point_at(0, 0.5))
    page = open_page(serve("robot", "colours", "robot.toml").url)
    page.wait_for_function("() => document.getElementById('picture').naturalWidth")
    click_on(page, "#picture", 0.1, 0.1)
    expect(page.locator("#problem")).to_contain_text("too grey")
    accessible(page)
    click_on(page, "#picture", 0.5, 0.75)
    expect(page.locator("#lead")).to_contain_text("saved in robot.toml")
    red, green, blue = load_settings(tmp_path / "robot.toml").targets()[0].colour
    assert red > blue > green
    assert bridge.commands == []


def test_a_new_file_passes_the_check_against_the_stand_in_command(goodbot_command):
    command = [sys.executable, "-m", "goodbot", "robot", "stand-in", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as stand_in:
        try:
            address = next(word for word in stand_in.stdout.readline().split() if word.startswith("ws://"))
            goodbot_command("robot", "new", "new.toml", "--address", address)
            report = goodbot_command("robot", "check", "new.toml").stdout
        finally:
            stand_in.kill()
    assert all(f"ok    {subject}" in report for subject in ("link", "commands", "odometry", "hazards"))


def test_check_prints_one_object_and_fails_on_a_hazard(goodbot_command, bridge):
    bridge.hazards.add(Hazard.BUMP)
    result = goodbot_command("robot", "check", "robot.toml", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["ready"]) == (1, False)
    assert "bumper" in report["findings"][-1]["detail"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["teach", "fetch"], "Choose from: follow"), (["new", "a.toml", "--address", "robot"], "ws://HOST:9090")],
)
def test_bad_input_is_one_line(run, arguments, words):
    result = run("robot", *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr
