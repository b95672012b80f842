"""`goodbot.teach` from a program."""

import subprocess
import sys
from contextlib import closing

import gymnasium as gym
import pytest

import goodbot
from goodbot.api.course import Course
from goodbot.records import Pace
from goodbot.store.log import Log
from goodbot.workflows.evaluate import evaluate


def test_a_function_teaches_an_environment_object_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = gym.make("MountainCar-v0")
    learner = goodbot.teach(env, trainer=lambda obs: 2 if obs[1] > 0 else 0, minutes=5)
    assert evaluate(env, learner).terminated >= 0.8
    assert not list(tmp_path.iterdir())


def test_the_page_returns_the_learner_when_the_person_finishes(open_page, tmp_path):
    script = """
import goodbot, gymnasium
learner = goodbot.teach(gymnasium.make("CartPole-v1"), "coach", port=0, browser=False)
print("observed", learner.steps_seen)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as program:
        try:
            page = open_page(program.stdout.readline().split()[-1])
            page.wait_for_selector("#action:has-text('Ready')")
            assert page.is_visible("#stage")
            page.keyboard.press("Space")
            page.wait_for_selector("#strip li")
            page.click("#finish")
            page.wait_for_selector("text=All done")
            assert int(program.communicate(timeout=60)[0].split()[-1]) >= 1
        finally:
            program.kill()


def test_only_the_same_course_resumes(tmp_path):
    def lesson_number(**changes):
        with Log(tmp_path) as log:
            course = Course(**{"world": "FrozenLake-v1", "method": "coach", **changes})
            course.begin(log, resume=True)
            return course.stored.facts.id

    assert lesson_number() == lesson_number(frames_per_s=3) == 1
    shield = {"kind": "action_limit", "high": 2}
    others = [{"method": "tamer"}, {"env_args": {"is_slippery": False}}, {"shield": shield}, {"seed": 1}]
    assert [lesson_number(**changes) for changes in others * 2] == [2, 3, 4, 5] * 2


@pytest.mark.parametrize(
    ("render_fps", "pace"), [(None, Pace(1.5)), (4, Pace(1.5)), (30, Pace(15, 3)), (500, Pace(30, 6))]
)
def test_an_unknown_environment_gets_a_pace_that_a_person_can_follow(render_fps, pace):
    class Unknown(gym.Env):
        observation_space = action_space = gym.spaces.Discrete(2)

    env = Unknown()
    env.metadata = {"render_fps": render_fps}
    course = Course(env, "coach")
    assert (course.pace, course.briefing.action_names) == (pace, ["action 0", "action 1"])


def test_two_classes_of_one_name_do_not_resume_each_other(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("left_arm", "right_arm"):
        (tmp_path / f"{module}.py").write_text("from gymnasium.envs.toy_text import FrozenLakeEnv\nArm = FrozenLakeEnv")
    lessons = []
    with Log(tmp_path) as log:
        for name in ("left_arm:Arm", "left_arm:Arm", "right_arm:Arm"):
            with closing(Course(name)) as course:
                course.begin(log, resume=True)
                lessons.append(course.stored.facts.id)
    assert lessons == [1, 1, 2]
