import numpy as np
import pytest

from goodbot.people.robot.lessons import robot_trainer
from goodbot.people.robot.trainer import CAREFUL, CROWD_WORKER
from goodbot.records import Placement, Press, Step
from goodbot.worlds.robot.driving import Action
from goodbot.worlds.robot.guides import GUIDES
from goodbot.worlds.robot.simulated import SimulatedTurtleBot


def gestures_in(behaviour, policy, seconds, manner=CAREFUL, frames_per_step=6):
    """Each gesture, with the time of the step that drew it."""
    env = SimulatedTurtleBot(behaviour, frames_per_step)
    env.reset(seed=0)
    trainer, made = robot_trainer(env.room, behaviour, 0, seconds, manner), []
    for number in range(seconds * 30 // frames_per_step):
        action, now_s = policy(), number * frames_per_step / 30
        obs = env.step(action)[0]
        for gesture in trainer.watch(number, Step(obs, action, 0.0, obs, False, False, now_s), None):
            made.append((now_s, gesture))
            if isinstance(gesture, Placement):
                env.place(gesture.item, gesture.position)
            elif not isinstance(gesture, Press):
                env.reset()
    return made


@pytest.mark.parametrize("behaviour", GUIDES)
@pytest.mark.parametrize(("manner", "frames_per_step"), [(CAREFUL, 6), (CAREFUL, 1), (CROWD_WORKER, 6)])
def test_a_trainer_is_no_quicker_than_a_person(behaviour, manner, frames_per_step):
    rng = np.random.default_rng(0)
    made = gestures_in(behaviour, lambda: rng.integers(5), 60, manner, frames_per_step)
    presses = [(shown_s, gesture.at_s) for shown_s, gesture in made if isinstance(gesture, Press)]
    changes = [gesture.at_s for _, gesture in made if not isinstance(gesture, Press)]
    assert np.diff([at_s for _, at_s in presses]).min() > 0.333
    assert 0.35 < np.median(np.diff(presses)) < 0.7
    assert np.diff(changes).min() > 1.999


def test_one_press_in_ten_is_wrong():
    made = gestures_in("follow", lambda: Action.STAY, 600)
    praise = [gesture.value > 0 for _, gesture in made if isinstance(gesture, Press)]
    assert np.mean(praise) == pytest.approx(0.1, abs=0.025)


def test_nothing_is_judged_once_the_cylinder_is_out():
    made = gestures_in("navigate", lambda: Action.STAY, 60)
    out_s = next(at_s for at_s, gesture in made if getattr(gesture, "item", None) == "cylinder")
    assert 32 <= out_s < 45
    assert not [gesture for at_s, gesture in made if at_s > out_s and isinstance(gesture, Press)]
