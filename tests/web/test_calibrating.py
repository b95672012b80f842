import json

import gymnasium as gym
from playwright.sync_api import expect
from websockets.sync.client import connect

import goodbot
from goodbot.api.calibrating import demo_activity
from goodbot.store.log import Log
from goodbot.web.server import Site

READY = "#scale button[aria-disabled=false]"


def socket_to(url):
    return connect(url.replace("http", "ws").replace("/?", "/ws?"), max_size=None)


def receive(socket, *kinds):
    while True:
        data = socket.recv(60)
        message = json.loads(data if isinstance(data, str) else data[4 : 4 + int.from_bytes(data[:4])])
        if message["type"] in kinds:
            return message


def rate_by_eye(socket, rater):
    """Rate one clip as someone would who finds a metre fine. False once there are no more."""
    socket.send(json.dumps({"type": "next", "rater": rater}))
    if (clip := receive(socket, "clip", "done"))["type"] == "done":
        return False
    assert set(clip) == {"type", "trial", "frames_per_s", "moment", "scenes", "question", "given"}
    scene = clip["scenes"][clip["moment"]]
    gap = min(abs(complex(*person[:2]) - complex(*scene["robot"][:2])) for person in scene["people"])
    rating = min(max(round(4 + 6 * (gap - 1)), 1), 7)
    socket.send(json.dumps({"type": "rating", "id": clip["trial"], "trial": clip["trial"], "rating": rating}))
    return bool(receive(socket, "saved"))


def test_raters_answer_together_and_the_operator_downloads_the_shield(serve, open_page, table, accessible):
    served = serve("calibrate", "crowd", "--max-ratings", "14")
    operator = open_page(served.url)
    operator.click("#switch")
    expect(operator.locator("#obstacle")).to_contain_text("at least 10 ratings")
    expect(operator.locator("dt").nth(2)).to_have_text("Shield")
    invitation = operator.input_value("#invitation")

    phone = open_page(invitation, viewport={"width": 360, "height": 700}, color_scheme="dark")
    phone.wait_for_selector(READY)
    assert phone.is_hidden("#switch")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    accessible(phone)
    with socket_to(invitation) as first, socket_to(invitation) as second:
        first.send('{"type": "watch"}')
        assert "only takes ratings" in receive(first, "refused", "results")["reason"]
        while rate_by_eye(first, "first") and rate_by_eye(second, "second"):
            pass
    phone.get_by_role("button", name="slightly cautious").click()
    expect(phone.locator("#question")).to_contain_text("Thank you")

    expect(operator.locator("dd").last).to_have_text("15")
    accessible(operator)
    with operator.expect_download() as download:
        operator.click("#download")
    shield = goodbot.load_shield(download.value.path())
    assert 0.9 < shield.limit < 1.4
    operator.click("#finish")
    assert f"{shield.limit:.2f} m" in served.process.communicate(timeout=60)[0]
    assert table("ratings")["rater"].n_unique() == 3


def test_an_answer_given_during_a_crash_counts_once(serve, open_page, table, accessible):
    served = serve("calibrate", "crowd")
    page = open_page(served.url)
    page.wait_for_selector(READY)
    accessible(page)
    served.kill()
    page.keyboard.press("6")
    page.keyboard.press("1")
    expect(page.locator("#link")).to_contain_text("1 to save")
    serve("calibrate", "crowd", "--port", served.port)
    expect(page.locator("#count")).to_have_text("2")
    expect(page.locator("#link")).to_have_text("✓ Saved")
    page.reload()
    expect(page.locator("#count")).to_have_text("2")
    assert table("ratings").select("lesson", "value", "rating").rows() == [(1, 1.25, 6)]


def test_a_users_own_world_plays_as_pictures(serve, open_page, tmp_path):
    (tmp_path / "cap.json").write_text('{"kind": "action_limit", "low": -1, "high": 1}')
    env = gym.make("Pendulum-v1")
    goodbot.make_learner(env.observation_space, env.action_space).save(tmp_path / "policy.safetensors")
    options = ["--shield", "cap.json", "--low", 0.2, "--high", 2, "--safer", "lower", "--policy", "policy.safetensors"]
    page = open_page(serve("calibrate", "Pendulum-v1", *options, "--scale", "1-3", "--question", "<b>Safe?</b>").url)
    page.wait_for_selector(READY)
    assert (page.text_content("#question"), page.locator("#scale button").count()) == ("<b>Safe?</b>", 3)
    assert page.evaluate("new Set(stage.getContext('2d').getImageData(0, 0, stage.width, stage.height).data).size") > 20


def test_the_demo_runs_to_convergence(tmp_path):
    with (
        Log(tmp_path) as log,
        Site({"demo": lambda: demo_activity(log)}, log.token, 0) as site,
        socket_to(site.url) as socket,
    ):
        while rate_by_eye(socket, "me"):
            pass
        socket.send('{"type": "watch"}')
        (result,) = receive(socket, "results")["limits"]
    (*_, first_low, first_high), (*_, low, high) = result["history"][0], result["history"][-1]
    assert result["converged"]
    assert result["ratings"] < 40
    assert first_low < low < 1.0 < high < first_high
