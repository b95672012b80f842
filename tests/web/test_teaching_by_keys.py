"""A scripted person teaches through the real page, by key presses alone."""

import gymnasium as gym
import pytest

import goodbot
from goodbot.workflows.evaluate import evaluate

REACTION_MS = 350


def distances_to_goal():
    world = gym.make("goodbot/FourRooms-v0").unwrapped
    reached = [next(state for state in world.P if world.mark(state) == "G")]
    distance = {reached[0]: 0}
    for state in reached:
        for neighbour in {world.moved(state, action) for action in range(4)} - distance.keys():
            distance[neighbour] = distance[state] + 1
            reached.append(neighbour)
    return {world.cells[state]: steps for state, steps in distance.items()}


def downloaded_policy(room, path):
    with room.page.expect_download() as download:
        room.page.click("#download")
    download.value.save_as(path)
    return goodbot.load_learner(path)


@pytest.mark.parametrize("method", [["--method", "coach"], []], ids=["coach", "default"])
def test_late_key_presses_teach_four_rooms_as_it_runs(serve, classroom, tmp_path, method):
    room = classroom(serve("teach", "goodbot/FourRooms-v0", *method).url)
    env, distance = gym.make("goodbot/FourRooms-v0"), distances_to_goal()
    room.press("Space")
    step = 0
    for episode in range(4):
        while not room.received("episodes")[episode:]:
            room.until_step(step)
            frames = room.received("frame")
            before, after = (distance[tuple(frame["scene"]["agent"])] for frame in frames[-2:])
            step = frames[-1]["step"] + 1
            room.page.wait_for_timeout(REACTION_MS)
            room.press("ArrowUp" if after < before else "ArrowDown")
        room.until_saved()
        result = evaluate(env, downloaded_policy(room, tmp_path / "policy.safetensors"), episodes=1)
        if result.terminated:
            break
    assert result.terminated
    assert result.steps <= 24


@pytest.mark.parametrize("method", [["--method", "coach"], []], ids=["coach", "default"])
def test_key_presses_teach_mountain_car_to_reach_the_flag(serve, classroom, tmp_path, method):
    room = classroom(serve("teach", "MountainCar-v0", *method).url)
    # The page shows only pixels, so the scripted person follows the car in a copy of the environment.
    copy = gym.make("MountainCar-v0")
    obs, _ = copy.reset(seed=0)
    assert evaluate(gym.make("MountainCar-v0"), downloaded_policy(room, tmp_path / "untaught")).terminated == 0
    room.press("w", "+", "+", "Space")
    step = 0
    for _ in range(8):
        over = False
        while not over:
            room.until_step(step)
            action = ["push left", "coast", "push right"].index(room.frame["action"])
            with_the_motion = action == (2 if obs[1] > 0 else 0)
            for _ in range(6):
                obs, _, terminated, truncated, _ = copy.step(action)
                if over := terminated or truncated:
                    break
            room.until(lambda: room.page.text_content("#mode") == "Your turn")
            room.press("ArrowUp" if with_the_motion else "ArrowDown")
            room.until(lambda step=step: len(room.received("credit")) > step)
            room.press("ArrowRight")
            step += 1
        obs, _ = copy.reset()
        result = evaluate(gym.make("MountainCar-v0"), downloaded_policy(room, tmp_path / "taught"))
        if result.terminated >= 0.8:
            break
    assert result.terminated >= 0.8
