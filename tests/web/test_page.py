"""The page in a real browser."""

import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from streamtd.events.ids import parse_assertion_id
from streamtd.web.catalogue import PAGE_SIZE
from streamtd.web.site import serving_page
from tests.harness.posts import BRIDGE, FIRE, post, story
from tests.web.published import Publisher

HOSTILE = "<img src=x onerror=alert(1)></span><script>alert(2)</script> \u202e" + "W" * 300
DENIAL = "Fake, I just drove over it"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("the page's tests need chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def publisher(redis_server):
    denial = post("no", "driver", text=DENIAL, reply_to="a")
    publisher = Publisher(redis_server, estimation__compare=["voting"])
    return publisher.add([*story("a", BRIDGE, 6), denial, *story("b", FIRE, 3)])


@pytest.fixture
def server():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def page(browser, publisher, server):
    """Fails the test on a script error, a breach of the security policy, a dialog or an outside request."""
    address, faults = server.enter_context(serving_page(publisher.settings)), []
    with browser.new_context(base_url=address) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda message: "net::ERR" in message.text or faults.append(message))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request))
        page.goto("/")
        expect(claims(page)).to_have_text([BRIDGE, FIRE])
        yield page
    assert not faults


def claims(page):
    return page.locator("#ranked .post-text")


def test_shows_an_assertions_reasons(page, publisher):
    expect(page.locator("header")).to_contain_text("It checks no facts")
    expect(page.locator("#spreading .figure")).to_have_text(["+7", "+4"])
    page.locator("#ranked .row").first.click()
    verdict = publisher.verdicts[publisher.id_of(BRIDGE)]
    expect(page.locator("#chance")).to_have_text(f"{verdict['probability']:.0%}")
    expect(page.locator("#scores th")).to_contain_text(["calibrated-multif", "voting"])
    expect(page.locator("#supporting .post-text")).to_have_text([BRIDGE])
    expect(page.locator("#disputing .post-text")).to_have_text([DENIAL])

    publisher.add([{"post_id": "a", "label": False}], labels=True)
    expect(page.locator("#judgement")).to_have_text("Likely false")
    expect(page.locator("#basis")).to_have_text("It rests on a fact-check.")
    expect(page.locator("#evidence th").first).to_contain_text("label")
    expect(page.locator("#chart svg")).to_have_accessible_name(re.compile("to 1% at"))
    expect(page.locator("#spreading .post-text")).to_have_text([FIRE])


def test_a_link_brings_back_the_view(page, publisher):
    publisher.add(story("c", BRIDGE + " again", scope="north"))
    page.get_by_label("Scope").select_option("default")
    page.get_by_role("radio", name="Likely true").check()
    expect(page.get_by_text("No assertion matches.")).to_be_visible()
    page.go_back()
    page.get_by_role("searchbox").fill("bridge")
    expect(claims(page)).to_have_text([BRIDGE])
    page.locator("#ranked .row").click()
    expect(page.locator("#claim")).to_have_text(BRIDGE)
    page.reload()
    expect(claims(page)).to_have_text([BRIDGE])
    expect(page.locator("#claim")).to_have_text(BRIDGE)
    expect(page.get_by_role("searchbox")).to_have_value("bridge")
    expect(page.get_by_label("Scope")).to_have_value("default")


def test_a_link_to_a_merged_or_unknown_assertion_says_so(page, publisher):
    fire, bridge = publisher.id_of(FIRE), publisher.id_of(BRIDGE)
    publisher.merge(parse_assertion_id(fire)[1], parse_assertion_id(bridge)[1])
    page.goto(f"/#id={fire}")
    page.get_by_role("link", name="took in its posts").click()
    expect(page.locator("#claim")).to_have_text(BRIDGE)
    page.goto("/#id=nothing")
    expect(page.locator("#claim")).to_contain_text("no such assertion")


def test_keyboard_focus_outlives_refreshes(page, publisher):
    row = page.locator("#ranked .row", has_text=FIRE)
    for key in ["/", *["ArrowDown"] * 4]:
        page.keyboard.press(key)
    expect(row).to_be_focused()
    expect(row).to_have_css("outline-style", "solid")
    publisher.add([post(f"more-{n}", repost_of="b") for n in range(9)])
    expect(claims(page)).to_have_text([FIRE, BRIDGE])
    expect(row).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_be_focused()
    page.keyboard.press("Escape")
    expect(row).to_be_focused()

    wider = [event for n in range(PAGE_SIZE) for event in story(f"s{n}", f"Claim {n}", 20, assertion=f"s{n}")]
    publisher.add(wider)
    expect(page.locator("#place")).to_have_text("Page 1 of 2")
    expect(row).to_be_focused()  # Although it now belongs on the next page.
    page.get_by_role("button", name="Next").press("Enter")
    expect(claims(page)).to_have_text([FIRE, BRIDGE])


def test_hostile_text_stays_text_and_fits_a_phone(page, publisher):
    page.set_viewport_size({"width": 320, "height": 640})
    reply = post("reply", "<b>" + "x" * 100, text=f"Fake! {HOSTILE}", reply_to="evil")
    publisher.add([*story("evil", HOSTILE, 9), reply])
    expect(claims(page).first).to_have_text(HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator("#ranked .row").first.click()
    expect(page.locator("#disputing .post-text")).to_have_text(reply["text"])
    expect(page.locator("#disputing bdi")).to_have_text(reply["author"])
    expect(page.locator("#lists")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("main img, main script").count() == 0
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#ranked .row").first).to_be_focused()


def test_says_when_it_is_out_of_date_and_recovers(page, publisher, redis_server, server):
    redis_server.stop()
    expect(page.get_by_role("status")).to_contain_text("Can't read the verdicts")
    expect(claims(page)).to_have_text([BRIDGE, FIRE])
    redis_server.start()
    publisher.add([post(f"more-{n}", repost_of="b") for n in range(9)])
    expect(claims(page)).to_have_text([FIRE, BRIDGE])
    expect(page.get_by_role("status")).to_be_empty()
    server.close()
    expect(page.get_by_role("status")).to_contain_text("server is not answering")
