"""What a participant may reach and send, and how many may come."""

import sqlite3
import time
from contextlib import closing, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from goodbot.store.database import FILE_NAME

TIMED = """
[[tasks]]
name = "rooms"
verb = "teach"
world = "goodbot/FourRooms-v0"
method = "coach"
frames_per_s = 20
minutes = 0.05

[[questions]]
name = "comments"
text = "Anything else?"
"""


def test_a_participant_reaches_only_their_own_stage_and_its_controls(study, pupil, guest, table):
    served = study(tasks=TIMED)
    person = pupil(served.url)
    root, invitation = served.url.split("/join/")
    for page in ("researcher", "playback"):
        for token in (invitation, f"?token={person.ticket}"):
            with pytest.raises(InvalidStatus):
                guest(f"{root}/{page}/{token}&lesson=1")
    with pytest.raises(InvalidStatus):
        guest(f"{root}/stage-2/{invitation}")
    assert guest(f"{root}/stage-6/?token={person.ticket}").until("moved")["to"].startswith("../stage-2/")

    person.open(person.url)
    person.until("state")
    for kind in ("download", "new_lesson", "finish", "new_episode", "say"):
        person.send(kind)
        assert person.until("refused")["reason"] == "That is not part of this study."
    person.send("go_on")
    assert person.until("refused")["reason"] == "This part is not over yet."

    person.send("start")
    while not person.until("study")["task"]["may_go_on"]:
        person.send("start")
    assert table("lessons")["duration_s"].item() == pytest.approx(3, abs=0.3)
    person.send("go_on")
    person.until("stage", kind="questions")
    person.send("go_on")
    assert "answer every question" in person.until("refused")["reason"]
    person.send("answer", id="1", question="comments", text="x" * 2001)
    assert "at most 2000" in person.until("refused", id="1")["reason"]
    person.send("answer", id="2", question="comments", text="x" * 70_000)
    with pytest.raises(ConnectionClosed, match="1009"):
        person.link.recv(30)
    assert table("answers").is_empty()


def test_too_many_presses_are_put_off_and_none_is_lost_or_doubled(study, pupil, table):
    person = pupil(study().url).teach("first")
    ids = [f"burst-{number}" for number in range(300)]
    with suppress(ConnectionClosed):
        for press_id in ids:
            person.press(press_id)
    assert "Too many messages" in person.until("refused")["reason"]
    time.sleep(1)
    person.until("hello")
    for press_id in ids[table("presses").height - 10 :]:
        time.sleep(0.06)
        person.press(press_id)
        person.until("saved", id=press_id)
    assert sorted(table("presses")["id"]) == sorted(["first", *ids])


def test_a_task_is_over_at_its_fifty_thousandth_event(study, pupil, table, tmp_path):
    served = study(tasks=TIMED.replace("0.05", "60"))
    person = pupil(served.url).teach("first")
    served.stop()
    with closing(sqlite3.connect(tmp_path / "goodbot-data" / FILE_NAME)) as database, database:
        (events,), (steps,) = (
            database.execute(f"SELECT count(*) FROM {name}").fetchone() for name in ("events", "steps")
        )
        idle_undos = [(steps + number, '{"press": null}') for number in range(events, 49_998)]
        database.executemany("INSERT INTO events VALUES (1, ?, 'undo', ?, NULL, '2027-01-01')", idle_undos)
    study(tasks=TIMED.replace("0.05", "60"), port=served.port)
    person.open(person.url)
    person.until("state")
    for press_id in ("last but one", "last", "one too many"):
        person.press(press_id.replace(" ", "-"))
    assert person.until("refused", id="one-too-many")["reason"] == "This part is over."
    person.send("go_on")
    while person.until("study")["task"] and not person.heard[-1]["task"]["may_go_on"]:
        pass
    person.send("go_on")
    person.until("stage", kind="questions")
    assert table("presses")["id"].to_list() == ["first", "last-but-one", "last"]


def test_a_full_study_shows_a_waiting_page_until_an_idle_seat_is_freed(study, pupil, guest):
    served = study("limits = { open_lessons = 1, participants = 2, idle_minutes = 0.1 }\n")
    seated = pupil(served.url).teach("a")
    waiting = guest(served.url).consent()
    assert waiting.until("stage")["kind"] == "waiting"
    assert "all the participants" in guest(served.url).consent().until("dismissed")["reason"]
    assert "left alone" in seated.until("dismissed")["reason"]
    assert waiting.until("hello")["world"] == "goodbot/FourRooms-v0"
