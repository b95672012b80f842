"""No tap is lost or doubled, and each is credited by what the person saw."""

import numpy as np
import pytest
from gymnasium.spaces import Discrete

import goodbot
from goodbot.spaces import rebuild
from goodbot.store.log import Log

FOUR_ROOMS = ("teach", "goodbot/FourRooms-v0", "--method", "coach")


def test_taps_within_a_step_in_a_pause_held_down_and_together(serve, classroom, table):
    room = classroom(serve(*FOUR_ROOMS, "--frames-per-s", "0.01").url)
    keyboard = room.page.keyboard
    room.press("ArrowDown", "Space")
    room.until_step(0)
    room.press("ArrowUp", "ArrowUp", "ArrowDown", "Enter")
    for _ in range(5):
        keyboard.down("ArrowUp")
    keyboard.up("ArrowUp")
    for act in (keyboard.down, keyboard.up):
        for key in ("ArrowDown", "ArrowUp", "Enter"):
            act(key)
    room.pause()
    room.press("ArrowDown")
    room.page.click("#good")
    room.press("Enter")  # The clicked button must not take this for itself.
    room.until_saved()

    presses = table("presses")
    assert presses["value"].to_list() == [-1, 1, 1, -1, 4, 1, -1, 1, 4, -1, 1, 4]
    assert presses["step"].to_list() == [None] + [0] * 11
    assert presses["exact_step"].to_list()[-3:] == [0, 0, 0]
    assert [credit["id"] for credit in room.received("credit")] == presses["id"].to_list()


def test_a_tap_on_an_episodes_last_frame_credits_its_last_step(serve, classroom, table):
    room = classroom(serve(*FOUR_ROOMS, "--frames-per-s", "0.01", "--env-arg", "time_limit=1").url)
    room.press("Space")
    room.until_step(0)
    room.page.wait_for_timeout(400)
    room.press("ArrowUp")
    room.until_saved()
    assert table("steps")["truncated"].to_list() == [True]
    assert [credit["steps"] for credit in room.received("credit")] == [[0]]


@pytest.mark.parametrize("lost", ["up", "down"], ids=["presses lost", "acknowledgements lost"])
@pytest.mark.parametrize("reload", [False, True], ids=["reconnect", "reload"])
def test_taps_on_a_failing_connection(serve, classroom, network, table, lost, reload):
    link = network(serve(*FOUR_ROOMS, "--frames-per-s", "5").url)
    room = classroom(link.url)
    room.press("Space")
    room.until_step(2)
    link.dropping = {lost}
    room.press("ArrowUp", "ArrowDown", "Enter", "Backspace")
    assert room.page.text_content("#link") != "✓ Saved"
    room.page.wait_for_timeout(300)
    if reload:
        room.page.goto("about:blank")
    link.cut()
    if reload:
        room.page.goto(link.url)
    room.until(lambda: len(room.received("hello")) == 2)
    room.until_saved()

    assert table("presses")["value"].to_list() == [1, -1]
    assert table("undone_presses")["value"].to_list() == [4]
    assert room.page.text_content("#mode") == "Paused"
    last = room.frame["step"]
    room.press("Space")
    room.until_step(last + 2)
    room.press("ArrowUp")
    room.until_saved()
    shown = table("steps")["shown_at_s"].drop_nulls()
    assert shown.is_sorted()
    assert table("lessons").height == 1
    assert table("presses")["at_s"].is_sorted()


@pytest.mark.parametrize("method", [["--method", "coach"], []], ids=["coach", "default"])
def test_a_killed_lesson_keeps_every_saved_press_and_resumes_as_its_replay(serve, classroom, table, tmp_path, method):
    command = ("teach", "MountainCar-v0", *method)
    server = serve(*command)
    room = classroom(server.url)
    room.press("Space")
    for step, key in enumerate(["ArrowUp", "ArrowDown", "Enter"] * 3):
        room.until_step(step + 3)
        room.press(key)
    room.until_saved()
    server.kill()
    assert set(table("presses")["id"]) == {message["id"] for message in room.received("saved")}
    assert table("presses").height == 9

    room.press("ArrowDown")  # Made while nobody is listening.
    server = serve(*command, "--port", server.port)
    room.until(lambda: len(room.received("hello")) == 2)
    room.until_saved()
    assert room.page.is_visible("#resume")
    room.page.click("#finish")
    assert server.process.wait(60) == 0
    assert table("presses").height == 10

    resumed = goodbot.load_learner(tmp_path / "goodbot-data" / "lesson-1.safetensors")
    with Log(tmp_path / "goodbot-data") as log:
        lesson = log.open(1)
        replayed = goodbot.make_learner(*map(rebuild, lesson.facts.spaces), resumed.method)
        steps, waiting = [], []
        for entry in lesson.entries():
            if isinstance(entry, goodbot.Step):
                replayed.observe(entry)
                steps.append(entry)
            elif entry.kind == "press" and entry.data["on_screen"] is not None:
                waiting.append(entry.data)
            ended = not isinstance(entry, goodbot.Step) and entry.kind == "episode" and entry.data["interrupted"]
            while waiting and (ended or waiting[0]["on_screen"] < len(steps)):
                press = waiting.pop(0)
                replayed.hear(goodbot.Press(press["value"], press["at_s"], step=press["step"]))
            if ended:
                replayed.interrupt()
    odds = np.array([[learner.probabilities(step.obs) for step in steps] for learner in (resumed, replayed)])
    assert np.array_equal(*odds)
    assert np.ptp(odds[0]) > 0.05


WATCH_THE_SCREEN = """() => {
    window.seen = {shown: [], pressed: []};
    let last = null;
    new MutationObserver(() => {
        const count = document.querySelectorAll("#strip li").length;
        if (count !== last) seen.shown.push(performance.now() / 1000);
        last = count;
    }).observe(document.getElementById("strip"), {childList: true});
    addEventListener("keydown", (event) => event.key === "ArrowUp" && seen.pressed.push(event.timeStamp / 1000));
}"""


@pytest.mark.parametrize("delay_s", [0, 0.2])
def test_network_delay_does_not_change_which_steps_are_credited(serve, classroom, network, delay_s):
    room = classroom(network(serve(*FOUR_ROOMS, "--frames-per-s", "4").url, delay_s).url)
    room.page.evaluate(WATCH_THE_SCREEN)
    room.press("Space")
    for step in (3, 5, 7):
        room.until_step(step)
        room.press("ArrowUp")
    room.until(lambda: len(room.received("credit")) == 3)

    # With no network at all, a learner given the times at which things happened on the screen.
    seen = room.page.evaluate("seen")
    for pressed_s, credit in zip(seen["pressed"], room.received("credit"), strict=True):
        learner = goodbot.make_learner(Discrete(1), Discrete(4), "coach")
        for shown_s in (at_s for at_s in seen["shown"] if at_s <= pressed_s):
            learner.observe(goodbot.Step(0, 0, 0.0, 0, False, False, shown_s))
        expected = learner.hear(goodbot.Press(1, pressed_s))
        assert mean_step(credit["steps"], credit["weights"]) == pytest.approx(mean_step(*expected), abs=0.25)


def mean_step(steps, weights):
    return np.average(steps, weights=weights)
