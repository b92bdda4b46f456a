"""The widget in real Chromium, on a page of another origin that does its best to break it."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.samples import wait_until

PAGE = """<!doctype html><meta name="viewport" content="width=device-width">
<style>html { font-size: 60px } * { color: red !important; letter-spacing: 9px !important; display: block !important }
button, p, textarea, head, script { display: none !important }</style><script src="%s/widget.js" %s></script>"""


@pytest.fixture
def visit(browser):
    sites, errors = [], []

    def open_page(server, attributes="", **options):
        class Site(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=windows-1251")
                self.send_header("Content-Security-Policy", "require-trusted-types-for 'script'")
                self.end_headers()
                self.wfile.write((PAGE % (server.url, attributes)).encode("cp1251"))

        sites.append(site := ThreadingHTTPServer(("127.0.0.1", 0), Site))
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        page = browser.new_context(**options).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or errors.append(request.url))
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        return page

    yield open_page
    for site in sites:
        site.shutdown()
        site.server_close()
    assert errors == []


def open_chat(page):
    page.get_by_role("button", name="Открыть чат").click()
    return page.locator(".bubble")


def say(page, text):
    page.get_by_role("textbox", name="Сообщение").fill(text)
    page.keyboard.press("Enter")


def test_a_conversation_is_rated_reloaded_and_erased(home, serve, visit, stored):
    page = visit(serve())
    bubbles = open_chat(page)
    say(page, "привет")
    say(page, "как тебя зовут?")
    expect(bubbles).to_have_count(5)
    expect(bubbles.last).to_contain_text("Мирра")
    page.get_by_role("button", name="Плохой ответ").last.click()
    expect(page.get_by_role("button", pressed=True)).to_have_count(1)
    assert stored("rating") == [(None,), (-1,)]
    said = bubbles.all_inner_texts()

    page.reload()
    expect(open_chat(page)).to_have_text(said)
    page.get_by_role("button", pressed=True).click()
    say(page, "пока")
    expect(bubbles).to_have_count(7)
    wait_until(lambda: len(stored("chat")) == 3)
    assert len(set(stored("chat", "rating"))) == 1

    page.get_by_role("button", name="Удалить переписку").click()
    page.get_by_role("button", name="Удалить", exact=True).click()
    expect(bubbles).to_have_count(1)
    assert stored("chat") == []


def test_a_failed_send_can_be_retried_even_after_a_reload(serve, visit):
    page = visit(serve(web__rate_limit=1))
    bubbles = open_chat(page)
    page.route("**/api/chat", lambda route: route.abort(), times=1)
    say(page, "сколько тебе лет?")
    expect(page.get_by_text("Не отправлено")).to_be_visible()
    page.reload()
    open_chat(page)
    page.get_by_role("button", name="Повторить").click()
    expect(bubbles).to_contain_text(["Мирра", "сколько тебе лет?", "27 лет"])
    say(page, "ещё")
    expect(page.get_by_text("Слишком много сообщений")).to_be_visible()


def test_links_and_line_breaks_work_and_all_else_stays_text(serve, visit):
    markup = '<img src=x onerror="throw 1"> javascript:alert(1) $& </script>'
    answer = f"См. https://example.org/a_(b)?c=1&d=2.\nИли (http://пример.example/путь) {markup}"
    page = visit(serve(web__title=markup, web__greeting=markup))
    bubbles = open_chat(page)
    reply = {"text": answer, "kind": "small_talk", "session": "s", "id": "x"}
    page.route("**/api/chat", lambda route: route.fulfill(body=json.dumps(reply)))
    say(page, markup)
    expect(bubbles).to_have_count(3)
    assert bubbles.all_inner_texts() == [markup, markup, answer]
    links = [link.get_attribute("href") for link in page.get_by_role("link").all()]
    assert links == ["https://example.org/a_(b)?c=1&d=2", "http://пример.example/путь"]
    expect(page.locator("img")).to_have_count(0)


def test_the_keyboard_and_a_screen_reader_can_use_it(serve, visit):
    page = visit(serve(), 'data-title="Лавка" data-greeting="Чем помочь?"')
    page.evaluate("keys = []; addEventListener('keydown', (event) => keys.push(event.key))")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Лавка").get_by_role("textbox")).to_be_focused()
    for key in ("a", "Shift+Enter", "b", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("log")).to_contain_text("Лавка: Чем помочь?Вы: a\nbЛавка: ")
    assert all(button.get_attribute("aria-label") for button in page.get_by_role("button").all())
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Открыть чат")).to_be_focused()
    assert page.evaluate("keys") == ["Tab", "Enter"]


def test_it_ignores_the_pages_styles_and_suits_a_phone_in_the_dark(serve, visit):
    phone = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "color_scheme": "dark"}
    page = visit(serve(), 'data-color="gold"', reduced_motion="reduce", **phone)
    greeting = open_chat(page)
    for name, value in {"color": "rgb(236, 238, 244)", "font-size": "15px", "letter-spacing": "normal"}.items():
        expect(greeting).to_have_css(name, value)
    expect(page.locator("header")).to_have_css("background-color", "rgb(255, 215, 0)")
    expect(page.locator("header")).to_have_css("color", "rgb(0, 0, 0)")
    assert page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, "width": 360, "height": 640}


def test_the_demo_page_shows_the_snippet_and_a_working_widget(serve, browser):
    server, page = serve(), browser.new_page()
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(server.url)
    expect(page.locator("#snippet")).to_have_text(f'<script src="{server.url}/widget.js" async></script>')
    bubbles = open_chat(page)
    say(page, "где ты живёшь?")
    expect(bubbles.last).to_contain_text("Казань")
    assert complaints == []


def test_the_script_is_small_and_cached(serve):
    http = serve().http
    script = http.get("/widget.js")
    assert len(gzip.compress(script.content)) == script.num_bytes_downloaded < 15_000
    assert http.get("/widget.js", headers={"If-None-Match": script.headers["ETag"]}).status_code == 304


def test_a_clarifying_question_has_buttons(serve, visit, close_topics):
    page = visit(serve())
    bubbles = open_chat(page)
    say(page, "сколько стоит доставка?")
    expect(bubbles.last).to_have_text("Вы имели в виду…?")
    page.get_by_role("button", name="Сколько стоит доставка почтой?").click()
    expect(bubbles.last).to_have_text("450 ₽.")
