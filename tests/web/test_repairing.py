import json
from pathlib import Path

from playwright.sync_api import expect

import goodbot

PIZZA = Path(__file__).parents[2] / "examples" / "pizza.toml"


def say(page, text):
    page.fill("#text", text)
    page.keyboard.press("Enter")


def confirm(page):
    page.click("#confirm")
    expect(page.locator("#confirm")).to_have_count(0)


def test_failure_typed_answer_confirmation_success(serve, open_page, table, accessible, tmp_path):
    served = serve("repair", "sandwich")
    page = open_page(served.url, reduced_motion="reduce")
    expect(page.locator("#steps .failed")).to_have_text("Fetching chopped onion ✕")
    expect(page.locator("#contents")).to_contain_text("ketchup")
    page.wait_for_function("document.getElementById('position').value === '4'")
    failing = page.locator("#stage").screenshot()

    say(page, "<b>do better</b>")
    expect(page.locator("#reply")).to_contain_text("I do not know what “<” means")
    expect(page.locator("#reply .candidate")).to_contain_text("chop onion")
    say(page, "chop the tomato")
    expect(page.locator("#reply .failed")).to_have_text("Delivering sandwich ✕")
    accessible(page)
    say(page, "please cut up a whole onion")
    expect(page.locator("#reply .rule")).to_have_text(
        "When there is no chopped onion: fetch onion, then chop onion instead."
    )
    expect(page.locator("#in-force")).to_be_hidden()
    confirm(page)

    expect(page.locator("#lead")).to_have_text("Repaired. Thank you!")
    expect(page.locator("#outcome")).to_contain_text("Proved for this layout")
    page.wait_for_function("document.getElementById('position').value === '6'")
    assert page.locator("#stage").screenshot() != failing
    accessible(page)
    with page.expect_download() as download:
        page.click("#download")
    assert json.loads(download.value.path().read_text(encoding="utf-8"))["rules"][0]["do"] == [
        "fetch onion",
        "chop onion",
    ]
    page.click("#finish")
    assert "Success rate: 100%" in served.process.communicate(timeout=60)[0]
    assert table("corrections")["status"].to_list() == ["unclear", "rejected", "accepted", None]
    assert len(goodbot.load_shield(tmp_path / "goodbot-data" / "rules-1.json").rules) == 1


def test_rules_are_clicked_together_outlive_a_kill_and_can_be_removed(serve, open_page, table, accessible):
    served = serve("repair", PIZZA)
    page = open_page(served.url, reduced_motion="reduce")
    page.click("summary")
    accessible(page)
    page.get_by_label("Item to use").select_option("cheddar cheese")
    page.get_by_role("group", name="Instead of mozzarella").get_by_text("Check").click()
    confirm(page)
    expect(page.locator("#outcome")).to_contain_text("no sliced mushroom")
    expect(page.locator("#link")).to_have_text("✓ Saved")
    served.kill()

    page = open_page(serve("repair", PIZZA).url, reduced_motion="reduce")
    page.click("summary")
    page.get_by_label("Step 1").select_option("fetch mushroom")
    page.get_by_text("+ then").click()
    page.get_by_label("Step 2").select_option("chop mushroom")
    page.get_by_role("group", name="Do this instead").get_by_text("Check").click()
    confirm(page)
    expect(page.locator("#lead")).to_have_text("Repaired. Thank you!")
    page.get_by_label("Remove: When there is no mozzarella").click()
    expect(page.locator("#outcome")).to_contain_text("no mozzarella")
    expect(page.locator("#link")).to_have_text("✓ Saved")
    assert table("corrections")["act"].to_list() == ["answered", "confirmed"] * 2 + ["removed"]


def test_a_suggestion_repairs_a_world_that_renders_itself(serve, open_page):
    page = open_page(serve("repair", "CliffWalking-v1").url, reduced_motion="reduce")
    expect(page.locator("#stage")).to_be_visible()
    page.click("#suggest")
    page.get_by_text("Never step off the cliff.").click()
    confirm(page)
    expect(page.locator("#steps li")).to_have_text(["Moving up", "Moving right, 11 times", "Moving down"])
