"""Each control of the teaching page does what it says."""

import numpy as np
import pytest

import goodbot

FOUR_ROOMS = ("teach", "goodbot/FourRooms-v0", "--method", "coach")

ODD_WORLDS = """
import gymnasium as gym, numpy as np

class Blind(gym.Env):
    observation_space = gym.spaces.Dict({"level": gym.spaces.Box(0, np.inf, (2,)), "door": gym.spaces.Discrete(3)})
    action_space = gym.spaces.Discrete(2, start=5)
    action_names = ["<b>open</b>", "shut"]

    def __init__(self, fault=None):
        self.fault = fault

    def reset(self, seed=None, options=None):
        print("chatter")
        self.count = 0
        return {"level": np.array([0.25, 7]), "door": 2}, {}

    def step(self, action):
        print("chatter")
        self.count += 1
        if self.count == 4 and self.fault == "raise":
            raise KeyError("gearbox")
        level = np.nan if self.count == 4 and self.fault == "nan" else 0.25
        return {"level": np.array([level, 7]), "door": 2}, 0.0, False, False, {}

gym.register("Blind-v0", Blind)
"""


def download(room, path):
    with room.page.expect_download() as started:
        room.page.click("#download")
    started.value.save_as(path)
    learner = goodbot.load_learner(path)
    return np.array([learner.probabilities(state) for state in range(104)])


def test_waiting_take_over_arrows_and_undo(serve, classroom, table, tmp_path):
    room = classroom(serve(*FOUR_ROOMS).url)
    room.press("w", "Space")
    room.until_step(0)
    room.page.wait_for_timeout(1200)
    assert room.frame["step"] == 0
    room.press("2")
    room.until_step(1)
    assert room.page.text_content("#action") == "You chose: right"
    untaught = download(room, tmp_path / "untaught")

    room.press("ArrowUp")
    room.until_step(2)
    assert "“right” (step 1)" in room.page.text_content("#credit")
    room.until(lambda: any(odds[1] > 0.3 for _, _, odds in room.received("arrows")[-1]["arrows"]))
    assert not np.array_equal(download(room, tmp_path / "taught"), untaught)
    room.press("Backspace")
    room.until_saved()
    assert np.array_equal(download(room, tmp_path / "undone"), untaught)
    assert table("steps")["chosen_by"].to_list()[:2] == ["agent", "person"]


def test_a_show_learns_and_logs_nothing_and_a_new_episode_starts_over(serve, classroom, table, tmp_path):
    room = classroom(serve(*FOUR_ROOMS, "--frames-per-s", "10", "--env-arg", "time_limit=25").url)
    start = room.frame["scene"]["agent"]
    room.press("w", "Space")
    room.until_step(0)
    room.press("ArrowUp")
    room.until_step(1)
    room.pause()
    taught = download(room, tmp_path / "taught")
    room.press("s")
    room.until(lambda: room.page.text_content("#mode") == "Showing you")
    room.press("ArrowUp")
    room.until(lambda: "ran out of time after 25 steps" in room.page.text_content("#lead"))
    assert np.array_equal(download(room, tmp_path / "after"), taught)
    room.press("n")
    room.until(lambda: room.page.text_content("#action") == "Ready")
    assert room.frame["scene"]["agent"] == start
    assert (table("steps").height, table("presses").height) == (2, 1)


def test_touch_and_gamepad_on_a_phone(serve, classroom, table):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    room = classroom(serve(*FOUR_ROOMS).url, **phone)
    assert room.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert room.page.locator("#run").bounding_box()["y"] < 660
    room.page.tap("#run")
    room.until_step(0)
    room.page.tap("#good")
    room.page.tap("#bad")
    room.page.evaluate("""async () => {
        const buttons = Array.from({length: 17}, () => ({pressed: false}));
        navigator.getGamepads = () => [null, {index: 1, buttons}, {index: 2, buttons: []}];
        for (const pressed of [true, true, true, false, true]) {
            buttons[3].pressed = pressed;
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        }
    }""")
    room.until_saved()
    assert table("presses")["value"].to_list() == [1, -1, 4, 4]


def test_tab_and_enter_press_a_button_and_losing_focus_pauses(serve, classroom, table):
    room = classroom(serve(*FOUR_ROOMS).url)
    room.press("Tab", "Enter", "Tab", "Tab", "Tab", "Enter")
    room.until_step(0)
    assert table("presses")["value"].to_list() == [-1]
    room.page.evaluate("dispatchEvent(new Event('blur'))")
    room.until(lambda: not room.received("state")[-1]["running"])


def test_a_second_tab_takes_over_and_a_new_lesson_keeps_the_old(serve, classroom, table):
    server = serve(*FOUR_ROOMS)
    first = classroom(server.url)
    first.press("Space")
    first.until_step(0)
    first.press("ArrowUp")
    first.until_saved()
    classroom(server.url).page.close()
    first.until(lambda: "another tab" in first.page.text_content("body"))
    assert "1 press " in server.stop()[0]

    room = classroom(serve(*FOUR_ROOMS).url)
    room.until(lambda: room.page.text_content("#totals") == "1 press so far")
    room.page.click("#new-lesson")
    room.until(lambda: room.page.text_content("#totals") == "0 presses so far")
    room.press("ArrowDown")
    room.until_saved()
    assert table("presses").select("lesson", "value").rows() == [(1, 1), (2, -1)]


def test_the_lure_is_placed_by_pointer_and_by_keys(serve, classroom):
    room = classroom(serve("teach", "goodbot/LureRooms-v0", "--method", "coach").url)
    scene, box = room.frame["scene"], room.page.locator("#stage").bounding_box()
    cell = box["width"] / scene["width"]

    def lure_cell():
        lure = room.frame["scene"]["movable"]["lure"]
        return lure and [int(part) for part in lure]

    room.page.mouse.move(box["x"] + 1.5 * cell, box["y"] + 1.5 * cell)
    room.page.mouse.down()
    room.page.mouse.move(box["x"] + 2.5 * cell, box["y"] + 3.5 * cell, steps=4)
    room.page.mouse.up()
    room.until(lambda: lure_cell() == [2, 3] and "Remove" in room.page.text_content("#items"))
    room.page.wait_for_timeout(200)
    room.press("Shift+ArrowUp")
    room.until(lambda: lure_cell() == [2, 2])
    room.page.get_by_text("Remove the lure").click()
    room.until(lambda: lure_cell() is None)
    assert not room.received("credit")


def test_a_simulated_trainer_teaches_on_the_page_and_is_labelled(serve, classroom, table):
    room = classroom(serve(*FOUR_ROOMS, "--simulated", "--watch", "--frames-per-s", "10").url)
    assert room.page.is_visible("#simulated")
    room.press("Space", "Enter")
    room.until(lambda: len(room.received("credit")) >= 3)
    room.pause()
    assert table("presses")["simulated"].all()
    assert table("presses")["id"].str.starts_with("simulated").all()


@pytest.mark.parametrize(("fault", "cause"), [("raise", "gearbox"), ("nan", "NaN")])
def test_a_world_with_no_picture_shows_numbers_and_its_fault_loses_nothing(
    serve, classroom, table, tmp_path, fault, cause
):
    (tmp_path / "odd_worlds.py").write_text(ODD_WORLDS)
    server = serve("teach", "odd_worlds:Blind-v0", "--method", "coach", "--env-arg", f"fault={fault}")
    room = classroom(server.url)
    assert room.page.inner_text("#numbers").splitlines() == ["door", "2", "level 0", "0.250", "level 1", "7"]
    assert "<b>open</b>" in room.page.inner_text("#odds")
    room.press("Space")
    room.until_step(0)
    room.press("ArrowUp")
    room.until(lambda: cause in room.page.text_content("#problem"))
    room.press("Space")
    room.until_step(3)
    room.pause()
    out, err = server.stop()
    assert "chatter" not in out + err
    assert cause in err
    assert "Traceback" not in err
    assert table("presses").height == 1
    assert set(table("steps")["action"]) <= {5, 6}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_passes_axe(serve, classroom, accessible, scheme):
    accessible(classroom(serve(*FOUR_ROOMS).url, color_scheme=scheme).page)
