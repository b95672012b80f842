"""The teaching loop: ordering, action repeat, undo and resume."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import goodbot
from goodbot import Press
from goodbot.records import Credit
from goodbot.store.log import Log
from goodbot.workflows import progress
from goodbot.workflows.teach import Lesson


class Recorder:
    """A learner that only remembers, so that its whole state is the order in which things reached it."""

    def __init__(self, action=1):
        self.action, self.calls, self.snapshots = action, [], []

    def act(self, obs, mask=None):
        return self.action

    def observe(self, step):
        self.calls.append(step)

    def hear(self, press):
        self.calls.append(press)
        return Credit()

    def interrupt(self):
        self.calls.append("interrupt")

    def snapshot(self):
        SNAPSHOTS.append(self.calls[:])
        return str(len(SNAPSHOTS) - 1).encode()

    def restore(self, snapshot):
        self.calls = SNAPSHOTS[int(snapshot)][:]


SNAPSHOTS = []


def rooms(**options):
    return gym.make("goodbot/FourRooms-v0", **options)


def start(log, env):
    return log.start("teach", "test", {}, spaces=(env.observation_space, env.action_space))


def test_a_step_waits_for_its_report_and_one_with_none_was_never_shown():
    lesson = Lesson(rooms(), Recorder())
    for _ in range(3):
        lesson.advance()
    assert lesson.learner.calls == []
    lesson.report_shown(1, 5.0)
    lesson.report_shown(0, 4.0)
    lesson.report_shown(99, 6.0)
    assert [step.shown_at_s for step in lesson.learner.calls] == [None, 5.0]


def test_a_press_during_a_repeated_action_is_heard_after_that_step():
    lesson = Lesson(gym.make("MountainCar-v0"), Recorder(), repeat=3)
    lesson.advance()
    lesson.report_shown(0, 1.0)
    lesson.press(Press(1, 1.05), "a", on_screen=0)
    lesson.advance()
    assert lesson.learner.calls == []
    lesson.advance()
    step, press = lesson.learner.calls
    assert (step.reward, step.shown_at_s, press.at_s) == (-3, 1.0, 1.05)


def test_a_shield_that_steps_in_during_a_repeat_begins_another_step():
    rule = {"kind": "action_limit", "high": 0, "when": {"index": 1, "above": 0.002}}
    lesson = Lesson(goodbot.Shielded(gym.make("MountainCar-v0"), rule), Recorder(action=2), repeat=8)
    while len(lesson.learner.calls) < 2:
        lesson.advance(0.0)
    free, stopped = lesson.learner.calls[:2]
    assert (free.action, free.chosen_by) == (2, "agent")
    assert (stopped.proposed_action, stopped.action, stopped.chosen_by) == (2, 0, "shield")
    assert np.array_equal(free.next_obs, stopped.obs)


def test_taxis_masks_reach_the_learner_and_bind_the_person():
    env = gym.make("Taxi-v4")
    lesson = Lesson(env, goodbot.make_learner(env.observation_space, env.action_space, "coach"))
    lesson.take_over(5)
    steps = [lesson.advance(float(second)) for second in range(50)]
    assert all(step.mask[step.action] and step.chosen_by == "agent" for step in steps)


def test_an_environment_that_reuses_its_buffer_does_not_rewrite_the_past():
    buffer = np.zeros(2)

    def overwrite(obs):
        buffer[:] = obs
        return buffer

    lesson = Lesson(gym.wrappers.TransformObservation(gym.make("MountainCar-v0"), overwrite, None), Recorder(2))
    step = lesson.advance(0.0)
    assert not np.array_equal(step.obs, step.next_obs)


MOVES = ["frame"] * 5 + ["report"] * 3 + ["press"] * 3 + ["resend", "undo", "new episode", "pause", "commit"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from(MOVES), min_size=20, max_size=80), st.integers(1, 3))
def test_whatever_happens_the_learner_is_the_same_steps_without_the_undone_presses(tmp_path_factory, moves, repeat):
    folder, env = tmp_path_factory.mktemp("log"), rooms(time_limit=7)
    with pytest.MonkeyPatch.context() as patch, Log(folder) as log:
        patch.setattr(progress, "SNAPSHOT_EVERY", 3 * repeat)
        patch.setattr(progress, "CHECKPOINT_EVERY", 1 + len(moves) % 3)
        lesson = Lesson(env, Recorder(), start(log, env), repeat=repeat)
        never_undone = Lesson(rooms(time_limit=7), Recorder(), repeat=repeat)
        sent, standing = [], []
        for now, move in enumerate(moves):
            on_screen = lesson.started - 1
            if move == "press" and on_screen >= 0:
                sent.append((Press(1, now), f"press {now}", on_screen))
                standing.append(sent[-1][0])
                lesson.press(*sent[-1])
                never_undone.press(*sent[-1])
            elif move == "resend" and sent:
                lesson.press(*sent[now % len(sent)])
            elif move == "undo":
                lesson.progress.undo(f"undo {now}")
                lesson.progress.undo(f"undo {now}").result()
                standing = standing[:-1]
            elif move == "commit":
                log.writer.commit().result()
            for each in (lesson, never_undone):
                {
                    "frame": each.advance,
                    "report": lambda each=each, at=(on_screen, now): each.report_shown(*at),
                    "new episode": each.new_episode,
                    "pause": each.finish_step,
                }.get(move, lambda: None)()
        lesson.close()
        never_undone.close()
    expected = [call for call in never_undone.learner.calls if not isinstance(call, Press) or call in standing]
    assert lesson.learner.calls == expected
    assert [call for call in expected if isinstance(call, Press)] == standing
    with Log(folder) as log:
        resumed = Lesson(env, Recorder(), log.open(1))
        assert resumed.learner.calls == expected
        assert resumed.progress.episodes == lesson.progress.episodes
        assert (resumed.started, resumed.progress.presses) == (lesson.started, lesson.progress.presses)


@pytest.mark.parametrize("undos", [3, 25])
@pytest.mark.parametrize("method", ["coach", None])
def test_undo_and_resume_are_exact_for_real_learners(tmp_path, monkeypatch, method, undos):
    monkeypatch.setattr(progress, "SNAPSHOT_EVERY", 40)
    env, rng = gym.make("MountainCar-v0"), np.random.default_rng(0)

    def learner():
        return goodbot.make_learner(env.observation_space, env.action_space, method)

    with Log(tmp_path) as log:
        lesson = Lesson(env, learner(), start(log, env), repeat=4)
        script = []
        for frame in range(900):
            if step := lesson.advance(frame / 20):
                script.append(step)
                if frame < 700 and rng.random() < 0.3:
                    script.append(Press(rng.choice([-1.0, 1.0, 4.0]), frame / 20))
                    lesson.press(script[-1], str(frame), lesson.started - 1).result()
        for number in range(undos):
            lesson.progress.undo(f"undo {number}")
    undone = [entry for entry in script if isinstance(entry, Press)][-undos:]

    def odds(taught):
        return [taught.probabilities(entry.obs) for entry in script if not isinstance(entry, Press)]

    def replay(without):
        taught = learner()
        for entry in script:
            if not isinstance(entry, Press):
                taught.observe(entry)
            elif entry not in without:
                taught.hear(entry)
        return taught

    reference = replay(undone)
    assert np.array_equal(odds(lesson.learner), odds(reference))
    assert not np.array_equal(odds(lesson.learner), odds(replay([])))
    reference.interrupt()
    with Log(tmp_path) as log:
        assert np.array_equal(odds(Lesson(env, learner(), log.open(1)).learner), odds(reference))


def test_undo_after_a_long_silence_replays_only_the_end_of_it(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "SNAPSHOT_EVERY", 50)
    env, learner = rooms(), Recorder()
    with Log(tmp_path) as log:
        lesson = Lesson(env, learner, start(log, env))
        for now in range(400):
            lesson.advance(now)
            if now < progress.CHECKPOINT_EVERY or now == 399:
                lesson.press(Press(1, now), str(now), now).result()
        replayed = []
        learner.observe = replayed.append
        lesson.progress.undo("undo")
    assert len(replayed) <= 50
