"""What every tabular and linear method must do."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

import goodbot
from goodbot import Press, Step
from goodbot.learners import registry
from goodbot.workflows.evaluate import evaluate

METHODS = [name for name in registry.METHODS if not name.startswith(("heed", "deep"))]
OBSERVATIONS, ACTIONS = spaces.Box(-1, 1, (2,)), spaces.Discrete(3, start=-1)
PROBE = np.float32([0.3, -0.4])

every_method = pytest.mark.parametrize("method", METHODS)


def new(method, **settings):
    return goodbot.make_learner(OBSERVATIONS, ACTIONS, method, **settings)


def teach(learner, numbers, acting=False):
    for number in numbers:
        rng = np.random.default_rng(number)
        obs, after = rng.uniform(-1, 1, (2, 2)).astype(np.float32)
        if acting:
            learner.act(obs), learner.probabilities(after), learner.predict(after)
        learner.observe(Step(obs, int(rng.integers(-1, 2)), rng.normal(), after, number % 17 == 16, False, number / 5))
        if rng.random() < 0.4:
            learner.hear(Press(rng.choice([-1.0, 1.0, 4.0]), number / 5 + 0.1))
    return learner


@every_method
def test_acting_changes_nothing_learned(method):
    assert teach(new(method), range(60), acting=True).snapshot() == teach(new(method), range(60)).snapshot()
    assert teach(new(method), range(60)).tables.weights.any()


@every_method
@pytest.mark.parametrize("settings", [{}, {"features": "raw", "memory": 16}], ids=["tiles", "raw"])
def test_a_learner_saved_in_mid_episode_goes_on_exactly(method, settings, tmp_path):
    learner = teach(new(method, **settings), range(40))
    learner.save(tmp_path / "learner")
    copies = goodbot.load_learner(tmp_path / "learner"), pickle.loads(pickle.dumps(learner)), copy.deepcopy(learner)
    teach(learner, range(40, 80))
    for other in copies:
        assert teach(other, range(40, 80)).snapshot() == learner.snapshot()
        assert np.array_equal(other.probabilities(PROBE), learner.probabilities(PROBE))


@every_method
def test_a_mask_is_obeyed_even_against_the_best_action(method):
    learner = teach(new(method), range(60))
    best = int(learner.predict(PROBE, deterministic=True)[0])
    mask = np.arange(-1, 2) != best
    assert best not in {learner.act(PROBE, mask) for _ in range(100)}
    assert learner.probabilities(PROBE, mask)[~mask] == 0
    assert learner.probabilities(PROBE, mask).sum() == pytest.approx(1)
    actions, _ = learner.predict(np.stack([PROBE, PROBE]), deterministic=True, action_masks=[mask, ~mask])
    assert (actions == best).tolist() == [False, True]


@every_method
def test_its_defaults_learn_the_way_from_a_simulated_trainer(method):
    settings = {"delay_steps": 0} if method == "infrequent-tamer" else {}
    world = "goodbot/DogGrid-v0"
    learners = [
        goodbot.teach(world, method, trainer="simulated", seed=s, minutes=20, settings=settings) for s in (0, 1)
    ]
    scores = [evaluate(gym.make(world), learner, episodes=1, max_steps=50).reward for learner in learners]
    assert max(scores) == 5


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda learner: learner.act([0.0]), "does not fit"),
        (lambda learner: learner.act([np.nan, 0]), "number 0 is nan"),
        (lambda learner: learner.act(PROBE, [0, 0, 0]), "allows no action"),
        (lambda learner: learner.act(PROBE, [1, 1]), "each of the 3 actions"),
        (lambda learner: learner.observe(Step(PROBE, 2, 0.0, PROBE, False, False, 9.0)), "from -1 to 1"),
        (lambda learner: learner.observe(Step(PROBE, 0, np.inf, PROBE, False, False, 9.0)), "finite reward"),
        (lambda learner: learner.observe(Step(PROBE, 0, 0.0, "far", False, False, 9.0)), "does not fit"),
        (lambda learner: learner.hear(Press(1.0, 9.0, step=20)), "only 20"),
        (lambda learner: learner.hear(Press(1e300, 9.0)), "too large"),
        (lambda learner: learner.restore(new("tamer").snapshot()), "another method"),
        (lambda learner: learner.restore(new("coach", step_size=3).snapshot()), "other settings"),
        (lambda learner: learner.restore(learner.snapshot()[:-9]), "damaged"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(mistake, cause):
    learner = teach(new("coach"), range(20))
    before = learner.snapshot()
    with pytest.raises(goodbot.GoodbotError, match=cause):
        mistake(learner)
    assert learner.snapshot() == before


def test_a_state_out_of_range_never_reaches_a_kernel():
    with pytest.raises(goodbot.GoodbotError, match="does not fit"):
        goodbot.make_learner(spaces.Discrete(3), ACTIONS, "coach").act(3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"stepsize": 1}, "Did you mean 'step_size'"), ({"trace": 2}, "trace = 2"), ({"delay_s": (1, 0)}, "delay_s")],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(goodbot.GoodbotError, match=cause):
        new("coach", **settings)
