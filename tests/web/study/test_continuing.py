"""A participant goes on where they were, whatever happens to their page, their worker or the server."""

import polars as pl
from playwright.sync_api import expect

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
            if order == "raise":
                raise OSError("/a/private/path")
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
    assert second.until("stage")["kind"] == "returning"
    second.send("consent", ticket=first.ticket)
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

    for order in ("hang", "raise", "crash"):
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
    assert "private" not in str(fragile.heard)
    printed = served.stop()[1]
    assert printed.count("'s task rooms failed") == 3
    assert "/a/private/path" in printed


def test_a_changed_design_is_refused_once_someone_has_taken_part(study, pupil, goodbot_command, tmp_path):
    served = study()
    pupil(served.url)
    served.stop()
    file = tmp_path / "study.toml"
    file.write_text(file.read_text().replace('"coach"', '"tamer"'))
    result = goodbot_command("study", file, "--no-browser", "--port", 0)
    assert result.returncode == 2
    assert "its tasks cannot change" in result.stderr


def test_a_page_says_erased_although_its_bar_loads_late(study, open_page, table):
    served, held = study(), []
    page = open_page(served.url)
    expect(page.locator("#text")).to_have_text("Agree?")
    page.route("**/bar.js", lambda route: held.append(route))
    page.click("#onward")
    expect(page.locator("#action")).to_have_text("Ready")

    researcher = open_page(served.researcher_url)
    researcher.on("dialog", lambda dialog: dialog.accept())
    researcher.get_by_label(f"Erase {table('participants')['participant'].item()}").click()
    expect(page.locator(".ended")).to_contain_text("has been erased")
    held[0].continue_()
    page.evaluate("url => import(url).then(() => new Promise(done => setTimeout(done)))", held[0].request.url)
    assert "has been erased" in page.inner_text(".ended")


def test_one_browser_is_one_person_until_it_says_otherwise(study, open_page, table):
    served = study('link_id = "workerId"\n')
    first = open_page(served.url)
    second = first.context.new_page()
    second.goto(served.url)
    for page in (first, second):
        expect(page.locator("#text")).to_have_text("Agree?")
    for page in (first, second):
        page.click("#onward")
        expect(page.locator("#action")).to_have_text("Ready")
    second.click("#go-on")
    expect(second.locator(".code")).to_have_text("DONE42")
    second.goto(served.url)
    second.get_by_text("That was me").click()
    expect(second.locator(".code")).to_have_text("DONE42")
    assert table("participants").height == 1

    second.goto(served.url)
    second.get_by_text("I am a new participant").click()
    second.get_by_text("I agree").click()
    expect(second.locator("#action")).to_have_text("Ready")
    stays, leaves = table("participants")["participant"]

    researcher = open_page(served.researcher_url)
    researcher.on("dialog", lambda dialog: dialog.accept())
    researcher.get_by_label(f"Erase {leaves}").click()
    expect(researcher.locator("#notices")).to_contain_text(f"{leaves}'s data has been erased")
    expect(second.locator(".ended")).to_contain_text("erased")
    assert table("participants")["participant"].to_list() == [stays]

    open_page(f"{served.url}&workerId=A1&pid=7").get_by_text("I agree").click()
    expect(researcher.locator("#notices")).to_contain_text("A link had pid")
    assert "workerId" not in researcher.text_content("#notices")


def test_an_episode_limit_ends_a_task_and_a_condition_skips_one(study, pupil, table):
    task = '[[tasks]]\nname = "{}"\nverb = "teach"\nworld = "goodbot/FourRooms-v0"\nframes_per_s = 50\nepisodes = 2\n'
    tasks = task.format("rooms") + "env_args.time_limit = 5\n" + task.format("more")
    person = pupil(study("conditions.short.more.skip = true\n", tasks).url)
    person.send("start")
    while not person.until("study")["task"]["may_go_on"]:
        pass
    person.send("start")
    person.send("go_on")
    person.until("stage", kind="done")
    assert table("episodes")["steps"].to_list() == [5, 5]
