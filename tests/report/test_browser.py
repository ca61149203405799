"""The page in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from segment import report

STICKING_OUT = """() => [...document.querySelectorAll('body *:not(.scroll *)')]
    .filter(each => each.getBoundingClientRect().right > ((each.closest('.card, figure') ?? document.documentElement)
        .getBoundingClientRect().right + 1))
    .map(each => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, and afterwards fails on any console message or further request."""
    page, seen, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: seen.append(message.text))
    page.on("pageerror", lambda error: seen.append(error.message))
    page.on("request", lambda request: request.url.startswith(("blob:", path.as_uri())) or seen.append(request.url))

    def open_report(result):
        path.write_text(report.render(result), "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert seen == []


def test_nothing_sticks_out_at_any_width(opened, any_result):
    page = opened(any_result)
    for width in (1280, 970, 620, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(STICKING_OUT) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_the_first_screen_has_the_verdict_and_every_share(opened, result_of, size):
    page = opened(result_of("demo"))
    page.set_viewport_size({"width": size[0], "height": size[1]})
    for part in ("h1", ".verdict", ".shares"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= size[1]


def test_text_from_the_data_stays_text(opened, result_of, hostile_texts):
    page = opened(result_of("hostile"))
    text = page.inner_text("body")
    assert page.title().startswith("Customer segments")
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert all(each in text for each in hostile_texts[:7])
    assert "\u202e" not in text


def test_links_work_in_a_frame_like_mlflows(opened, result_of):
    page = opened(result_of("demo"))
    page.goto("about:blank")
    page.set_content('<iframe sandbox="allow-scripts" width="900" height="600"></iframe>')
    show = (
        "html => { document.querySelector('iframe').src = URL.createObjectURL(new Blob([html], {type: 'text/html'})) }"
    )
    page.evaluate(show, report.render(result_of("demo")))
    frame = page.frame_locator("iframe")
    frame.locator("a[href='#segment-3']").click()
    assert abs(frame.locator("#segment-3").evaluate("card => card.getBoundingClientRect().top")) < 2
