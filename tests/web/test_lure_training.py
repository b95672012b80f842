"""A scripted person does the whole of lure training on the real page, with the mouse and the keys."""

import gymnasium as gym

import goodbot
from goodbot.workflows.evaluate import evaluate

WAYS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
ROUTE = ["up"] + ["right"] * 8 + ["up"] * 7 + ["right"] * 2 + ["up"] * 2


def test_a_lure_and_one_great_press_teach_the_way_through_four_rooms(serve, classroom, tmp_path):
    room = classroom(serve("teach", "goodbot/LureRooms-v0", "--method", "coach").url)
    steps = 0

    def hold_lure_at(x, y):
        """Returns where the agent then is."""
        box = room.page.locator("#stage").bounding_box()
        cell = box["width"] / room.frame["scene"]["width"]
        room.page.mouse.click(box["x"] + (x + 0.5) * cell, box["y"] + (y + 0.5) * cell)
        room.until(lambda: [*map(int, room.frame["scene"]["movable"]["lure"] or ())] == [x, y])
        return room.frame["scene"]["agent"]

    def take_step():
        """Ends paused, or a press would bring on the next step before the lure had moved."""
        nonlocal steps
        room.press("Space")
        room.until_step(steps)
        room.until(lambda: room.received("state")[-1]["running"])
        room.pause()
        steps += 1
        return room.frame["action"]

    room.press("w")
    for top in (0, 6):
        hold_lure_at(2, top + 1)
        for way in [*WAYS] * 3:
            (x, y), (dx, dy) = room.frame["scene"]["agent"], WAYS[way]
            if 0 <= x + dx < 5 and top <= y + dy < top + 5:
                hold_lure_at(x + dx, y + dy)
                room.press("ArrowUp" if take_step() == way else "ArrowDown")
                room.until(lambda: len(room.received("credit")) == steps)

    hold_lure_at(7, 10)
    for way in ROUTE:
        (x, y), (dx, dy) = room.frame["scene"]["agent"], WAYS[way]
        hold_lure_at(x + dx, y + dy)
        assert take_step() == way
    room.press("Enter")
    room.until(lambda: room.received("credit")[-1]["value"] == 4)

    with room.page.expect_download() as download:
        room.page.click("#download")
    download.value.save_as(tmp_path / "policy")
    assert evaluate(gym.make("goodbot/LureRooms-v0"), goodbot.load_learner(tmp_path / "policy"), 1, 40).steps == 20
