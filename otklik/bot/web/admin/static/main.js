import { bases } from "./bases.js";
import { chart } from "./chart.js";
import { button, card, element, heading, notify, reporting, row } from "./common.js";
import { conversations, testChat } from "./conversations.js";
import { inbox } from "./inbox.js";
import { topics } from "./topics.js";

const SECTIONS = { Входящие: inbox, Ответы: topics, Разговоры: conversations, Статистика: chart, Базы: bases, "Пробный чат": testChat };
const [nav, main, notices] = ["nav", "main", "#notices"].map((selector) => document.querySelector(selector));
let current;

async function open(name) {
  current = name;
  const content = await SECTIONS[name](() => open(name));
  if (current !== name) return;
  sessionStorage.setItem("otklik-section", name);
  const tabs = Object.keys(SECTIONS).map((each) => button(each, () => (notices.replaceChildren(), open(each))));
  for (const tab of tabs) tab.setAttribute("aria-current", tab.textContent === name);
  nav.replaceChildren(...tabs, button("Выйти", signOut));
  main.replaceChildren(element("div", {}, content));
}

function start(secret) {
  notices.replaceChildren();
  if (secret) sessionStorage.setItem("otklik-secret", secret.slice(secret.indexOf("#") + 1).trim());
  if (!sessionStorage.getItem("otklik-secret")) return signOut();
  return reporting(() => open(sessionStorage.getItem("otklik-section") ?? "Входящие"));
}

function signOut() {
  sessionStorage.removeItem("otklik-secret");
  const input = element("input", { type: "password", "aria-label": "Секрет", autocomplete: "current-password", size: 36 });
  const onsubmit = (event) => (event.preventDefault(), start(input.value));
  const form = element("form", { onsubmit }, row(input, element("button", { class: "main" }, "Войти")));
  nav.replaceChildren();
  main.replaceChildren(...heading("Вход", "Выполните команду otklik admin и вставьте сюда то, что она напечатает."), card(form));
}

// The secret comes after «#», which browsers don't send, and is taken out of the address at once.
function takeSecret() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  start(secret);
}

addEventListener("signed-out", () => (signOut(), notify("Секрет не подошёл.")));
addEventListener("hashchange", takeSecret);
takeSecret();
