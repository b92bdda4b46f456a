"""The owner's page, in real Chromium and over bare HTTP."""

import re

import pytest
from playwright.sync_api import expect

from otklik.errors import BadFile
from otklik.home import Home
from tests.faq.test_reading import BAD_FILES, read
from tests.samples import SHOP

MARKUP = "<img src=x onerror=alert(1)> есть доставка в Казань?"


@pytest.fixture
def owner(browser):
    errors = []

    def open_page(server, secret=None):
        page = browser.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else errors.append(dialog.message))
        page.goto(f"{server.url}/admin#{secret or Home().admin_secret()}")
        return page

    yield open_page
    assert errors == []


def press(place, name):
    place.get_by_role("button", name=name, exact=True).first.click()


def test_nothing_opens_without_this_homes_secret(serve, otklik, tmp_path):
    server, old = serve(web__origins=["*"]), Home().admin_secret()
    secret = otklik("admin", "--new-secret").stdout.strip().partition("#")[2]
    assert (Home().path / "admin.secret").stat().st_mode & 0o077 == 0
    body = {"questions": ["Где вы?"], "answer": "Нигде", "ids": []}
    for wrong in ("", old, Home(tmp_path / "other").admin_secret()):
        headers = {"Authorization": f"Bearer {wrong}".strip()}
        assert server.post("/admin/api/teach", headers, **body).status_code == 401
        assert server.http.get("/admin/api/download", headers=headers).status_code == 401
    right = {"Authorization": f"Bearer {secret}", "Origin": "https://example.org"}
    assert server.post("/admin/api/teach", right | {"Sec-Fetch-Site": "cross-site"}, **body).status_code == 403
    preflight, answer = (
        server.http.options("/admin/api/teach", headers=right),
        server.http.get("/admin/api/topics", headers=right),
    )
    assert answer.json() == []
    assert not {"access-control-allow-origin", "set-cookie"} & {*preflight.headers, *answer.headers}
    assert "frame-ancestors 'none'" in server.http.get("/admin").headers["Content-Security-Policy"]
    assert secret not in server.log


def test_a_wrong_secret_leads_to_the_sign_in_form(serve, owner):
    page = owner(serve(), "неверный")
    expect(page.get_by_text("Секрет не подошёл.")).to_be_visible()
    page.get_by_label("Секрет").fill(Home().admin_secret())
    press(page, "Войти")
    expect(page.get_by_role("heading", name="Входящие")).to_be_visible()
    assert "#" not in page.url


def test_the_inbox_is_answered_attached_and_dismissed(any_database, serve, owner, otklik):
    otklik("teach", "Как оплатить заказ?", "Картой.")
    server = serve()
    for message in (MARKUP, MARKUP, "=есть рассрочка без процентов?"):
        assert server.say(message)["kind"] in ("fallback", "clarify")
    server.post("/api/feedback", session=server.say("привет")["session"], rating="down")
    page = owner(server)
    cards = page.locator(".card")
    expect(cards).to_have_count(3)
    expect(cards.first).to_contain_text(f"{MARKUP}2 раза")
    assert server.say(MARKUP)["kind"] != "taught"

    cards.first.get_by_label("Новый ответ").fill("Да.\nЗа два дня.")
    press(cards.first, "Ответить")
    press(cards.filter(has_text="рассрочка"), "Как оплатить заказ?")
    press(cards.filter(has_text="Не понравился ответ"), "Скрыть")
    expect(page.get_by_text("Готово.")).to_have_count(2)
    assert [server.say(text)["text"] for text in (MARKUP, "есть рассрочка без процентов?")] == [
        "Да.\nЗа два дня.",
        "Картой.",
    ]
    page.reload()
    expect(page.get_by_text("Пока пусто")).to_be_visible()

    press(page, "Ответы")
    with page.expect_download() as download:
        press(page, "Скачать всё")
    assert "\"'=есть рассрочка" in download.value.path().read_text("utf-8-sig")


def test_the_faq_is_uploaded_and_edited_and_the_edit_survives(serve, owner, otklik, tmp_path):
    server = serve()
    page = owner(server)
    press(page, "Ответы")
    (bad := tmp_path / "bad.csv").write_text("Вопрос;Ответ\nГде вы?;", "utf-8")
    page.locator("input[type=file]").set_input_files(bad)
    expect(page.get_by_role("status")).to_contain_text("строка 2: у вопроса «Где вы?» нет ответа")
    page.locator("input[type=file]").set_input_files(SHOP)
    expect(page.get_by_text("он знает 45 тем")).to_be_visible()

    press(page, "Изменить")
    question = page.get_by_label("Вопросы, по одному").input_value().splitlines()[0]
    page.get_by_role("textbox", name="Ответ", exact=True).fill("Новый ответ.")
    press(page, "Сохранить")
    expect(page.get_by_text("изменено")).to_be_visible()
    assert "is kept" in otklik("teach", SHOP).stderr
    assert server.say(question)["text"] == "Новый ответ."

    press(page, "Изменить")
    press(page, "Удалить")
    expect(page.get_by_text("он знает 44 темы")).to_be_visible()


def test_every_error_in_a_file_is_put_into_russian(serve, owner):
    page, errors = owner(serve()), []
    for name, content, _ in BAD_FILES:
        with pytest.raises(BadFile) as error:
            read(content, name)
        errors.append(str(error.value))
    shown = page.evaluate("async (errors) => errors.map((await import('./admin/messages.js')).inRussian)", errors)
    assert [text for text in shown if re.search(r"(?<![.a-z])[a-z]{2}", text)] == []


def test_conversations_are_explained_banned_and_counted(serve, owner):
    server = serve()
    said = server.say("как тебя зовут?")
    server.post("/api/feedback", session=said["session"], rating="up")
    page = owner(server)
    press(page, "Разговоры")
    press(page, "Почему")
    expect(page.get_by_role("row").filter(has_text="выбран")).to_contain_text("starter/persona.yaml")
    press(page, "Запретить")
    expect(page.get_by_text("запрещён", exact=True)).to_be_visible()

    press(page, "Пробный чат")
    page.get_by_label("Сообщение").fill("сколько тебе лет?")
    press(page, "Отправить")
    expect(page.get_by_role("log")).to_contain_text("27 лет")
    press(page, "Статистика")
    expect(page.locator(".figures b")).to_have_text(["1", "0", "1", "0"])
    press(page, "Базы")
    expect(page.locator(".card").last).to_contain_text(said["text"])
