// What every section uses. Text only ever reaches the page as text nodes.

import { inRussian } from "./messages.js";

export function element(tag, attributes = {}, ...children) {
  const drawn = ["svg", "rect", "line", "text", "title"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const card = (...children) => element("section", { class: "card" }, ...children);
export const row = (...children) => element("div", { class: "row" }, ...children);
export const muted = (...children) => element("p", { class: "muted" }, ...children);
export const badge = (text) => element("span", { class: "badge" }, text);
export const heading = (title, hint) => [element("h1", {}, title), muted(hint)];
export const excerpt = (text, length = 70) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
export const moment = (seconds) => new Date(1000 * seconds).toLocaleString("ru", { dateStyle: "short", timeStyle: "short" });

export function counted(count, one, few, many) {
  return `${count.toLocaleString("ru")} ${{ one, few, many }[new Intl.PluralRules("ru").select(count)]}`;
}

export function table(header, rows) {
  const line = (tag) => (cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("div", { class: "wide" }, element("table", {}, line("th")(header), rows.map(line("td"))));
}

export function checkbox(text, checked = false) {
  const box = Object.assign(element("input", { type: "checkbox" }), { checked });
  return [box, element("label", { class: "choice" }, box, ` ${text}`)];
}

// The action can't be started twice, and its failure is shown.
export function button(text, action, kind = "") {
  const node = element("button", { type: "button", class: kind }, text);
  node.onclick = async () => {
    node.disabled = true;
    await reporting(action);
    node.disabled = false;
  };
  return node;
}

export async function reporting(action) {
  try {
    await action();
  } catch (error) {
    if (error.status === 401) dispatchEvent(new Event("signed-out"));
    else if (error.status === 409) notify("Эта тема только что изменилась. Скопируйте свой текст и обновите страницу.");
    else if (error.status === 413) notify("Файл слишком большой: можно до 12 МБ.");
    else notify(error.status ? `Не получилось. ${inRussian(error.message)}` : "Сервер не отвечает. Попробуйте ещё раз.");
  }
}

export function notify(text) {
  const notice = element("div", { class: "notice" }, element("span", {}, text), button("Закрыть", () => notice.remove(), "small"));
  document.querySelector("#notices").append(notice);
}

export async function request(name, body) {
  const response = await fetch(new URL(`api/${name}`, import.meta.url), {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${encodeURIComponent(sessionStorage.getItem("otklik-secret"))}` },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response;
  const reason = await response.json().catch(() => ({}));
  throw Object.assign(new Error(reason.error?.message ?? ""), { status: response.status });
}

export const call = async (name, body) => (await request(name, body)).json();
