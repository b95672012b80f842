"""What is stored about a person, and when it is not."""

import polars as pl
import pytest

QUESTION = '[[questions]]\nname = "comments"\ntext = "Anything else?"\n'
ROOMS = """
[[tasks]]
name = "rooms"
verb = "teach"
world = "goodbot/FourRooms-v0"
frames_per_s = 20
stop_early = true
"""


@pytest.fixture
def stored_bytes(tmp_path):
    return lambda: b"".join(path.read_bytes() for path in (tmp_path / "goodbot-data").iterdir())


def test_nothing_is_stored_before_consent_and_withdrawal_leaves_no_byte(study, guest, pupil, table, stored_bytes):
    served = study(tasks=ROOMS + QUESTION)
    undecided = guest(f"{served.url}&id=never-agreed")
    undecided.until("hello")
    undecided.send("arrive", ticket=undecided.ticket)
    assert undecided.until("stage")["text"] == "Agree?"

    stayer = pupil(f"{served.url}&id=stays-to-the-end").teach("kept-press")
    leaver = pupil(f"{served.url}&id=changes-their-mind").teach("erased-press")
    leaver.send("go_on")
    leaver.until("stage", kind="questions")
    leaver.send("answer", id="1", question="comments", text="my-private-remark")
    leaver.until("saved")
    traces = [b"changes-their-mind", b"erased-press", b"my-private-remark", table("participants")[1, 0].encode()]
    assert all(trace in stored_bytes() for trace in traces)
    snapshots = stored_bytes().count(b'"method')

    leaver.send("withdraw")
    assert "has been erased" in leaver.until("dismissed")["reason"]
    left = stored_bytes()
    assert not [trace for trace in [*traces, b"never-agreed", b"127.0.0.1", stayer.ticket.encode()] if trace in left]
    assert left.count(b'"method') < snapshots
    assert table("withdrawals")["people"].to_list() == [1]

    stayer.teach("later-press")
    assert table("presses")["id"].to_list() == ["kept-press", "later-press"]
    assert table("steps")["lesson"].unique().to_list() == [1]


def test_prolific_ids_reach_only_the_key_and_one_id_takes_part_once(study, guest, goodbot_command, tmp_path):
    served = study("prolific = true\n")
    assert "missing from this link" in guest(served.url).until("dismissed")["reason"]  # Its placeholders are unfilled.
    link = served.url.split("&")[0] + "&PROLIFIC_PID=5f3aPID&STUDY_ID=s1&SESSION_ID="
    guest(link + "first").consent().until("state")
    assert "already begun" in guest(link + "second").consent().until("dismissed")["reason"]

    on_their_phone = guest(link + "first").consent()
    on_their_phone.until("state")
    on_their_phone.teach("a").send("go_on")
    end = on_their_phone.until("stage", kind="done")
    assert end["redirect"] == "https://app.prolific.com/submissions/complete?cc=DONE42"

    assert "kept apart" in goodbot_command("export", "--out", "out", "--key", "out/key.csv").stderr
    assert goodbot_command("export", "--out", "out", "--key", "key.csv").returncode == 0
    assert not [path for path in (tmp_path / "out").glob("*.csv") if "5f3aPID" in path.read_text(encoding="utf-8")]
    people = pl.read_csv(tmp_path / "out/participants.csv").join(pl.read_csv(tmp_path / "key.csv"), on="participant")
    assert people["PROLIFIC_PID"].to_list() == ["5f3aPID"]
    assert people["completed_at"].null_count() == 0
