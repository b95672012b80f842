"""A mistake in an experiment file is reported with its key, before any work."""

import pytest

import goodbot
from goodbot.experiments.sweep.plan import read_plan
from goodbot.experiments.sweep.runner import run_experiment

WORLD = '[[environments]]\nid = "goodbot/DogGrid-v0"\n'
COACH = WORLD + '[[learners]]\nmethod = "coach"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("episode = 3\n" + COACH, "episode: there is no such key. Did you mean 'episodes'?"),
        ('seeds = "many"\n' + COACH, "seeds: cannot use 'many'"),
        ("episodes = 0\n" + COACH, "episodes: cannot use 0"),
        (COACH + "seeds = 3", "learners[1].seeds: there is no such key. Move it above"),
        (COACH + "trace = 0.8", "A setting goes in settings = { trace = ... }"),
        (WORLD, "learners: give one or more tables, each headed [[learners]]"),
        (WORLD + '[learners]\nmethod = "coach"', "learners: give one or more tables"),
        (COACH + "[[environments]]\nname = 'x'", "environments[2].id: this key is missing"),
        (COACH + "sweep = { trace = 0.5 }", "learners[1].sweep.trace: cannot use 0.5"),
        (COACH + "sweep = { trace = [] }", "learners[1].sweep.trace"),
        (COACH + "sweep = { trace = [0.5, 7] }", "learners[1].sweep.trace: The method 'coach' cannot use trace = 7"),
        (COACH + "sweep = { trace = [0.5, 0.5] }", "learners[1]: 'coach trace=0.5' occurs twice"),
        (COACH + "sweep = { trace = [0] }\nsettings = { trace = 1 }", "learners[1].sweep.trace: it is in settings"),
        (COACH + "settings = { stepsize = 1 }", "learners[1].settings.stepsize: The method 'coach' has no setting"),
        (COACH + "settings = { policy = 'gone.safetensors' }", "learners[1].settings.policy: Cannot read"),
        (COACH + "[[learners]]\nmethod = 'tammer'", "learners[2].method: There is no method 'tammer'. Did you mean"),
        (COACH + "[[learners]]\nmethod = 'nowhere:Mine'", "learners[2].method: Cannot import"),
        (COACH + "[[environments]]\nid = 'FourRoom-v0'", "environments[2].id: There is no environment"),
        (COACH.replace('0"', '0"\nsettings = { slip = 3 }'), "environments[1].settings.slip: A grid's slip"),
        (COACH + "[[trainers]]\njudge = 'gradd'", "trainers[1].judge: There is no judge"),
        (COACH + "[[trainers]]\nsweep = { error_rate = [0, 2] }", "trainers[1].sweep.error_rate: A trainer's"),
        (COACH + "[[trainers]]\nsettings = { target = 'no:such' }", "trainers[1].settings.target: Cannot import"),
        ("seeds = 10_000_000\n" + COACH, "seeds: this makes 10,000,000 runs"),
        (COACH + "[learners.sweep]\n" + "".join(f"s{n} = [1, 2]\n" for n in range(40)), "sweep: this makes"),
        (COACH + "name = ", "not valid TOML"),
    ],
)
def test_a_mistake(tmp_path, text, message):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(goodbot.GoodbotError) as raised:
        run_experiment(tmp_path / "plan.toml", tmp_path / "out")
    assert str(raised.value).startswith(str(tmp_path / "plan.toml"))
    assert message in str(raised.value)
    assert not (tmp_path / "out").exists()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    for name, encoding, newline in [("clean", "utf-8", "\n"), ("bom", "utf-8-sig", "\r\n"), ("wide", "utf-16", "\n")]:
        (tmp_path / name).write_text(COACH + 'name = "λ"', encoding=encoding, newline=newline)
    assert read_plan(tmp_path / "bom") == read_plan(tmp_path / "wide") == read_plan(tmp_path / "clean")


def test_unnamed_entries_of_one_method_are_told_apart_by_their_settings(tmp_path):
    (tmp_path / "plan.toml").write_text(COACH + '[[learners]]\nmethod = "coach"\nsettings = { trace = 0.8 }')
    assert [one.learner.label for one in read_plan(tmp_path / "plan.toml").conditions] == ["coach", "coach trace=0.8"]
