"""The teaching page offers every built-in method, and nothing else."""

import json

from websockets.sync.client import connect

from goodbot.learners.registry import METHODS

TAMER = ("teach", "goodbot/FourRooms-v0", "--method", "tamer", "--setting", "step_size=0.7")


def test_each_choice_starts_a_lesson_with_that_method(serve, classroom, table, accessible):
    room = classroom(serve(*TAMER).url)
    room.page.click("#methods summary")
    accessible(room.page)
    assert room.page.locator("#method-choices button").all_text_contents() == list(METHODS)
    for method in ("sabl", "tamer"):
        room.page.get_by_role("button", name=method, exact=True).click()
        room.until(lambda method=method: room.page.text_content("#method") == method)
        room.page.wait_for_selector("#action:has-text('Ready')")
        room.messages.clear()
        room.press("Space")
        room.until(lambda: room.received("frame"))
        room.until_step(0)
        room.press("ArrowUp")
        room.until(lambda: room.received("credit"))
        room.until_saved()
    lessons = [json.loads(settings) for settings in table("lessons")["settings"]]
    assert [lesson["method"] for lesson in lessons] == ["tamer", "sabl", "tamer"]
    assert lessons[2]["learner_settings"]["step_size"] == 0.7
    assert table("presses")["lesson"].to_list() == [2, 3]


def test_a_page_cannot_name_a_class_to_import(serve):
    with connect(serve(*TAMER).url.replace("http:", "ws:").replace("/?", "/ws?"), proxy=None) as link:
        for method in ("goodbot.learners.coach:Coach", "sabl"):
            link.send(json.dumps({"type": "new_lesson", "method": method}))
        greetings = (message for message in map(json.loads, link) if message["type"] == "hello")
        assert [next(greetings)["method"] for _ in range(2)] == ["tamer", "sabl"]
