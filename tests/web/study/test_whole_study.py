"""Two people take the example study at once in Chromium, and the researcher takes the data away."""

import re
import tomllib

import polars as pl
import pytest
from playwright.sync_api import expect

REMARK = '=HYPERLINK("x") <img src=x onerror=alert(1)>, "naïve"'
VISIBLE_TEXTS = """() => {
    const texts = [document.title];
    for (const element of document.querySelectorAll("body *")) {
        if (!element.checkVisibility()) continue;
        texts.push(...["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name) ?? ""));
        texts.push(...[...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data));
    }
    return texts.map((text) => text.trim()).filter((text) => /[a-z]{2}/.test(text));
}"""


@pytest.fixture
def example(goodbot_command, serve, tmp_path):
    """`example(ending)` serves the example study, shortened."""

    def start(ending=""):
        text = goodbot_command("study", "--example").stdout.replace("ratings = 8", "ratings = 2")
        (tmp_path / "study.toml").write_text(text.replace("minutes = 3 ", "minutes = 0.08 ") + ending, encoding="utf-8")
        return serve("study", "study.toml", "--workers", 1)

    return start


def go_on(page, button="#onward"):
    before = page.url
    page.click(button)
    page.wait_for_url(lambda url: url != before and "/stage/" not in url)
    page.locator("#part").wait_for()


def take_part(page, keys, attention, look=lambda page: None):
    """A generator that rests after each stage, so that several people can be at the study together."""
    for _ in ("consent", "instructions", "the practice's instructions"):
        expect(page.locator("#onward")).to_be_visible()
        look(page)
        go_on(page)
        yield
    expect(page.locator("#practice")).to_be_visible()
    go_on(page, "#go-on")
    go_on(page)
    yield
    expect(page.locator("#action")).not_to_be_empty()
    look(page)
    page.keyboard.press("Space")
    expect(page.locator("#strip li").first).to_be_attached()
    for key in keys:
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("#totals")).to_contain_text(f"{len(keys)} presses")
    page.keyboard.press("Space")
    yield
    expect(page.locator("#over")).to_be_visible()
    look(page)
    go_on(page, "#go-on")
    page.check("[name=understood][value='6']")
    go_on(page)
    for _ in ("calibrate", "repair"):
        rating = "Watch each clip" in page.locator("#text p").text_content()
        go_on(page)
        yield
        for _ in range(2 if rating else 0):
            expect(page.locator("#scale button[aria-disabled=false]").first).to_be_visible()
            look(page)
            page.keyboard.press("4")
        if not rating:
            page.fill("#text", "chop a whole tomato first")
            page.keyboard.press("Enter")
            page.locator("#confirm").wait_for()
            look(page)
            page.click("#confirm")
        go_on(page, "#go-on")
    page.check("[name=experience][value=Never]")
    page.check(f"[name=attention][value='{attention}']")
    page.fill("[name=comments]", REMARK)
    look(page)
    go_on(page)
    go_on(page)
    expect(page.locator(".code")).to_have_text("GOODBOT1")
    look(page)


def test_two_participants_at_once_then_export_and_report(example, open_page, goodbot_command, accessible, tmp_path):
    served = example()
    researcher = open_page(served.next_url())
    people = [
        take_part(open_page(served.url), ["ArrowUp", "ArrowDown", "Enter"], attention=2, look=accessible),
        take_part(open_page(served.url), ["ArrowDown", "ArrowDown"], attention=5),
    ]
    for _ in zip(*people, strict=True):
        pass

    expect(researcher.locator("#totals")).to_contain_text("2 finished")
    accessible(researcher)
    with researcher.expect_popup() as popup:
        researcher.get_by_role("link", name="rooms (3)").click()
    expect(popup.value.locator("#presses")).to_have_attribute("aria-label", "3 presses on a timeline", timeout=90_000)
    expect(popup.value.locator("#action")).to_contain_text("It chose")
    expect(popup.value.locator("#diverged")).to_be_hidden()
    accessible(popup.value)

    assert goodbot_command("export", "--out", "out").returncode == 0
    out = tmp_path / "out"
    participants = pl.read_csv(out / "participants.csv")
    first, second = participants["participant"]
    assert sorted(participants["condition"]) == ["coach", "heed"]
    assert participants["checks_failed"].to_list() == [0, 1]
    presses = pl.read_csv(out / "presses.csv").select("participant", "task", "value").rows()
    assert presses == [(first, "rooms", value) for value in (1, -1, 4)] + [(second, "rooms", -1)] * 2
    lessons = pl.read_csv(out / "lessons.csv").filter(task="rooms")
    assert lessons["method"].to_list() == lessons["condition"].to_list()
    ratings = pl.read_csv(out / "ratings.csv").select("participant", "rating").rows()
    assert sorted(ratings) == sorted([(first, 4), (second, 4)] * 2)
    said = pl.read_csv(out / "corrections.csv").filter(act="answered")
    assert said.select("text", "status").rows() == [("chop a whole tomato first", "accepted")] * 2
    assert pl.read_csv(out / "answers.csv").filter(question="comments")["answer"].to_list() == [f"'{REMARK}"] * 2
    assert pl.read_parquet(out / "answers.parquet").filter(question="comments")["answer"].to_list() == [REMARK] * 2
    explained = set(pl.read_csv(out / "dictionary.csv").drop_nulls().select("table", "column").rows())
    assert explained == {(path.stem, name) for path in out.glob("*.parquet") for name in pl.read_parquet_schema(path)}

    assert goodbot_command("report", "--out", "report.html").returncode == 0
    report = open_page((tmp_path / "report.html").as_uri())
    expect(report.get_by_role("cell", name=REMARK)).to_have_count(1)  # The other failed the attention check.
    accessible(report)


def test_the_catalogue_replaces_every_text_and_withdrawal_works(example, goodbot_command, open_page, table, tmp_path):
    catalogue = goodbot_command("study", "--words").stdout
    page, seen = open_page(example(re.sub(r'" = "(.*)"', r'" = "«\1»"', catalogue)).url), set()
    for _ in take_part(page, ["ArrowUp", "Enter"], 2, look=lambda page: seen.update(page.evaluate(VISIBLE_TEXTS))):
        pass
    file = tomllib.loads((tmp_path / "study.toml").read_text(encoding="utf-8"))
    own = " ".join(str({key: value for key, value in file.items() if key != "words"}).replace("\\n", " ").split())
    left = {rest for text in seen if re.search("[a-z]{2}", rest := re.sub("«.*»", "", text))}
    assert not (missed := [text for text in left if " ".join(text.split()) not in own]), "\n".join(missed)

    page.click("#withdraw")
    page.click("#erase")
    expect(page.locator(".ended")).to_contain_text("«You have withdrawn, and your data has been erased.»")
    assert table("participants").is_empty()
    assert table("presses").is_empty()
