"""Telegram's end of the wire, on loopback. It enforces the documented limits and notes every breach."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl

from tests.samples import wait_until

TOKEN = "4242:secret-Part_of_the_token"
ME = {"id": 4242, "is_bot": True, "first_name": "Бот", "username": "Mirra_bot"}
ADMIN = 1


def user(id, **fields):
    return {"id": id, "is_bot": False, "first_name": "Кто-то"} | fields


def chat(id):
    return {"id": id, "type": "private" if id > 0 else "supergroup"}


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        self.body = {"ok": False, "error_code": status, "description": description, "parameters": parameters}


class BotApi:
    def __init__(self):
        self.sent, self.breaches, self.updates, self.webhook = [], [], [], None
        self.failures = {}  # chat id: the error for its next message
        self.down, self.acknowledged = False, []
        self._ids, self._changed = count(1), threading.Condition()
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                fields = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
                status, body = api.call(self.path, fields)
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = type("Server", (ThreadingHTTPServer,), {"request_queue_size": 128})(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def update(self, chat_id, text=None, sender=None, kind="message", age=0, **fields):
        number = next(self._ids)
        message = {"message_id": number, "date": int(time.time()) - age, "chat": chat(chat_id)}
        message |= {"from": sender or user(abs(chat_id))} | ({"text": text} if text else {}) | fields
        return {"update_id": number, kind: message}

    def write(self, *arguments, **fields):
        """Deliver a message to the bot; returns its id."""
        with self._changed:
            self.updates.append(update := self.update(*arguments, **fields))
            self._changed.notify_all()
        return update["update_id"]

    def to(self, chat_id, at_least=0):
        wait_until(lambda: sum(each["chat_id"] == chat_id for each in self.sent) >= at_least, 60)
        return [each for each in self.sent if each["chat_id"] == chat_id]

    def ask(self, chat_id, *arguments, **fields):
        before = len(self.to(chat_id))
        self.write(chat_id, *arguments, **fields)
        return self.to(chat_id, before + 1)[before]["text"]

    def call(self, path, fields):
        if self.down:
            return 502, f"<html>No route to {path}</html>"
        token, _, method = path.removeprefix("/bot").partition("/")
        try:
            if token != TOKEN:
                raise ApiError(401, "Unauthorized")
            with self._changed:
                return 200, json.dumps({"ok": True, "result": getattr(self, method)(**fields)})
        except ApiError as error:
            return error.body["error_code"], json.dumps(error.body)

    def getMe(self):
        return ME

    def setMyCommands(self, commands):
        return True

    def setWebhook(self, url, secret_token, allowed_updates):
        self.webhook = url, secret_token
        return True

    def deleteWebhook(self):
        self.webhook = None
        return True

    def getUpdates(self, offset=0, timeout=0, limit=100, allowed_updates=None):
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self.updates = [update for update in self.updates if update["update_id"] >= int(offset)]
        assert not timeout or "callback_query" in allowed_updates
        self._changed.wait_for(lambda: self.updates, min(int(timeout), 1))
        return self.updates[: int(limit)]

    def getChatMember(self, chat_id, user_id):
        return {
            "user": user(int(user_id)),
            "status": "creator" if int(user_id) == ADMIN else "member",
            "is_anonymous": False,
        }

    def press(self, sent, number):
        """A button under one of the bot's messages."""
        message = self.update(sent["chat_id"], sent["text"], ME, reply_markup=sent["markup"])["message"]
        data = sent["markup"]["inline_keyboard"][number][0]["callback_data"]
        query = {
            "id": "press",
            "from": user(abs(sent["chat_id"])),
            "chat_instance": "1",
            "data": data,
            "message": message,
        }
        with self._changed:
            self.updates.append({"update_id": next(self._ids), "callback_query": query})
            self._changed.notify_all()

    def answerCallbackQuery(self, callback_query_id):
        self.acknowledged.append(callback_query_id)
        return True

    def sendMessage(self, chat_id, text, message_thread_id=None, reply_parameters="{}", reply_markup="null"):
        chat_id, now = int(chat_id), time.monotonic()
        if error := self.failures.pop(chat_id, None):
            raise error
        if not 0 < len(text.encode("utf-16-le")) <= 2 * 4096:
            self.breaches.append("length")
            raise ApiError(400, "Bad Request: message is too long")
        here = self.to(chat_id)
        for messages, most, seconds in ((self.sent, 30, 1), (here, 1, 1), (here if chat_id < 0 else [], 20, 60)):
            if sum(now - each["time"] < seconds for each in messages) >= most:
                self.breaches.append((most, seconds))
                raise ApiError(429, "Too Many Requests", retry_after=seconds)
        quoted, topic = json.loads(reply_parameters).get("message_id"), message_thread_id and int(message_thread_id)
        self.sent.append({"chat_id": chat_id, "text": text, "time": now, "topic": topic, "quoted": quoted})
        self.sent[-1]["markup"] = json.loads(reply_markup)
        return {"message_id": next(self._ids), "date": int(time.time()), "chat": chat(chat_id), "text": text}
