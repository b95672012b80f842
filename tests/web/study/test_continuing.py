"""A participant goes on where they were, whatever happens to their page, their worker or the server."""

import polars as pl

FRAGILE = '''
import os, time
from pathlib import Path
import gymnasium as gym
from goodbot.worlds.grids import FourRooms

class Fragile(FourRooms):
    """Fails once for each time that a file of orders appears."""
    def step(self, action):
        orders = Path(__file__).with_name("orders")
        if orders.exists():
            order = orders.read_text()
            orders.unlink()
            os.abort() if order == "crash" else time.sleep(3600)
        return super().step(action)

gym.register("Fragile-v0", Fragile)
'''
TWO_WORLDS = """
limits.hang_seconds = 5
conditions.sound = {}
conditions.fragile.rooms.world = "fragile:Fragile-v0"
"""


def test_second_tab_and_server_restart_continue_one_lesson(study, pupil, guest, table):
    served = study()
    first = pupil(served.url).teach("a", "b")

    second = guest(served.url)
    second.until("hello")
    second.send("arrive", ticket=first.ticket)
    assert second.until("learned")["presses"] == 2
    assert "another tab" in first.until("dismissed")["reason"]
    second.teach("c")

    served.kill()
    restarted = study(port=served.port)
    assert restarted.url == served.url
    second.open(second.url)
    assert second.until("learned")["presses"] == 3
    second.press("c")  # As a page does when the acknowledgement was lost.
    second.until("saved", id="c")
    second.teach("d")
    assert table("presses").select("lesson", "id").rows() == [(1, name) for name in "abcd"]
    assert table("participants").height == 1


def test_a_crash_or_hang_is_blamed_on_its_lesson_and_the_other_resumes(study, pupil, table, tmp_path):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    served = study(TWO_WORLDS)
    people = [pupil(served.url).teach("before") for _ in range(2)]
    conditions = table("participants")["condition"].to_list()
    sound, fragile = (people[conditions.index(name)] for name in ("sound", "fragile"))

    for order in ("hang", "crash", "crash"):
        (tmp_path / "orders").write_text(order)
        fragile.send("start")
        greeting = fragile.until("hello")
        if order == "hang":  # They shared a worker.
            sound.until("hello")
            assert sound.until("learned")["presses"] == 1
    assert "world" not in greeting
    assert fragile.until("stage")["kind"] == "failed"
    fragile.send("go_on")
    assert fragile.until("stage", kind="done")["code"] == "DONE42"

    sound.teach("after")
    presses = table("presses").sort("condition", maintain_order=True).select("condition", "id")
    assert presses.rows() == [("fragile", "before"), ("sound", "before"), ("sound", "after")]
    assert table("stages").filter(pl.col("kind") == "task")["outcome"].to_list() == ["failed"]
    assert served.stop()[1].count("'s task rooms failed") == 3


def test_a_changed_design_is_refused_once_someone_has_taken_part(study, pupil, goodbot_command, tmp_path):
    served = study()
    pupil(served.url)
    served.stop()
    file = tmp_path / "study.toml"
    file.write_text(file.read_text().replace('"coach"', '"tamer"'))
    result = goodbot_command("study", file, "--no-browser", "--port", 0)
    assert result.returncode == 2
    assert "other tasks, conditions or questions" in result.stderr
