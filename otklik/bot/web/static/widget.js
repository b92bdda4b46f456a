// Otklik's chat widget. The server fills in its settings and styles; data-title, data-greeting and data-color on the
// script tag override them, and data-character picks who answers. Text only ever reaches the page as text nodes.
(() => {
  "use strict";
  const defaults = BUILT_IN;
  const script = document.currentScript;
  const { title, greeting, color, character } = { ...defaults, ...script.dataset };
  const server = new URL(".", script.src);
  const storageKey = ["otklik", server, character].filter(Boolean).join(":");
  const KEPT_MESSAGES = 200;
  const TIMEOUT_MS = 15000;
  const ICONS = {
    chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4zM8 10.5h.01M12 10.5h.01M16 10.5h.01",
    close: "M6 6l12 12M18 6L6 18",
    erase: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    send: "M12 19V5M6 11l6-6 6 6",
    thumb: "M3 11h3v9H3zM9 20V10l3-7c2 0 3 1 3 3l-.5 3H20l1 2-2.5 9z",
  };

  function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) node[name] = value;
      else node.setAttribute(name, value);
    }
    node.append(...children);
    return node;
  }

  function iconButton(icon, label, attributes) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.setAttribute("aria-hidden", "true");
    path.setAttribute("d", ICONS[icon]);
    svg.append(path);
    return element("button", { type: "button", "aria-label": label, title: label, ...attributes }, svg);
  }

  function withLinks(text) {
    const link = /(https?:\/\/(?:[^\s<>"«»()]|\([^\s<>"()]*\))*(?:[^\s<>"«»().,;:!?…']|\([^\s<>"()]*\)))/i;
    const attributes = { target: "_blank", rel: "noopener noreferrer nofollow" };
    return text.split(link).map((part, index) => (index % 2 ? element("a", { href: part, ...attributes }, part) : part));
  }

  // Black or white, whichever contrasts more with the colour.
  function inkOn(background) {
    const canvas = element("canvas").getContext("2d");
    canvas.fillStyle = background;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => (value / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
  }

  // A message is { from: "user" | "bot", text, id?, options?, rating?, unsent? }.
  function load() {
    try {
      const { session, messages } = JSON.parse(localStorage.getItem(storageKey));
      return { session, messages: messages.filter((message) => typeof message.text === "string") };
    } catch {
      return { messages: [] };
    }
  }

  function save() {
    try {
      localStorage.setItem(storageKey, JSON.stringify({ ...chat, messages: chat.messages.slice(-KEPT_MESSAGES) }));
    } catch {
      // Storage is full or forbidden: the chat lasts until the page is left.
    }
  }

  async function call(name, body) {
    const response = await fetch(new URL(`api/${name}`, server), {
      method: "POST", // sent as text/plain, which spares a preflight request
      body: JSON.stringify({ session: chat.session, ...body }),
      credentials: "omit",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw Object.assign(new Error(`HTTP ${response.status}`), { status: response.status });
    return response.json();
  }

  // One call at a time, so that replies keep their order and the first one's session is used by the second.
  let queue = Promise.resolve();
  const inTurn = (job) => (queue = queue.then(job));

  function show(message) {
    const mine = message.from === "user";
    const options = Array.isArray(message.options) ? message.options.map(String) : [];
    const lines = message.text.split("\n"); // after its first line, a clarifying question lists the options
    const [text, ending] = options.length ? [lines[0], lines.slice(1 + options.length).join("\n")] : [message.text];
    const row = element(
      "div",
      { class: mine ? "row user" : "row bot" },
      element("span", { class: "spoken" }, `${mine ? "Вы" : title}: `),
      element("p", { class: "bubble" }, ...(mine ? [text] : withLinks(text))),
      ...options.map((option) => element("button", { class: "option", onclick: () => say(option) }, option)),
    );
    if (ending) row.append(element("p", { class: "ending" }, ...withLinks(ending)));
    if (message.id && !options.length) row.append(ratingButtons(message));
    log.append(row);
    log.scrollTop = log.scrollHeight;
    return row;
  }

  function showAll() {
    log.replaceChildren();
    if (greeting) show({ from: "bot", text: greeting });
    for (const message of chat.messages) {
      const row = show(message);
      if (message.unsent) offerRetry(message, row);
    }
  }

  function ratingButtons(message) {
    const labels = { up: "Хороший ответ", down: "Плохой ответ" };
    const buttons = Object.keys(labels).map((value) => iconButton("thumb", labels[value], { value, onclick: () => rate(value) }));
    const mark = () => buttons.forEach((button) => button.setAttribute("aria-pressed", button.value === message.rating));
    const rate = (value) =>
      inTurn(async () => {
        const rating = message.rating === value ? null : value;
        try {
          await call("feedback", { id: message.id, rating });
          message.rating = rating;
          save();
          mark();
        } catch {
          // The button stays as it was, which shows that nothing was saved.
        }
      });
    mark();
    return element("div", { class: "rating", "aria-live": "off" }, ...buttons);
  }

  function offerRetry(message, row, status) {
    const retry = () => {
      failure.remove();
      input.focus();
      send(message, row);
    };
    const reason = status === 429 ? "Слишком много сообщений, нужно немного подождать. " : "Не отправлено. ";
    const failure = element("div", { class: "failure" }, reason, element("button", { onclick: retry }, "Повторить"));
    row.append(failure);
    log.scrollTop = log.scrollHeight;
  }

  function send(message, row) {
    inTurn(async () => {
      typing.hidden = false;
      try {
        const { text, id, session, options } = await call("chat", { text: message.text, character });
        const reply = { from: "bot", text, id, options };
        delete message.unsent;
        chat.session = session;
        chat.messages.push(reply);
        save();
        typing.hidden = true;
        show(reply);
      } catch (error) {
        if (!error.status) console.error(`Otklik: is ${server} up, and is ${location.origin} in its web.origins?`);
        typing.hidden = true;
        offerRetry(message, row, error.status);
      }
    });
  }

  function submit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    fitInput();
    say(text);
  }

  function say(text) {
    const message = { from: "user", text, unsent: true };
    input.focus();
    chat.messages.push(message);
    save();
    send(message, show(message));
  }

  function erase() {
    inTurn(async () => {
      try {
        if (chat.session) await call("forget");
      } catch (error) {
        if (error.status !== 404) return void (questionText.textContent = "Не получилось. Попробовать ещё раз?");
      }
      chat = { messages: [] };
      save();
      showAll();
      askToErase(false);
    });
  }

  function askToErase(asking) {
    questionText.textContent = "Удалить переписку?";
    question.hidden = !asking;
    (asking ? question.lastChild : input).focus();
  }

  function fitInput() {
    input.style.height = "";
    input.style.height = `${input.scrollHeight + 2}px`;
  }

  // On a phone the panel fills what the on-screen keyboard leaves.
  function fitScreen() {
    panel.style.setProperty("--height", `${visualViewport.height}px`);
    panel.style.setProperty("--top", `${visualViewport.offsetTop}px`);
  }

  function setOpen(open) {
    panel.hidden = !open;
    launcher.hidden = open;
    log.scrollTop = log.scrollHeight;
    (open ? input : launcher).focus();
  }

  let chat = load();
  const log = element("div", { class: "log", role: "log", "aria-label": "Сообщения", tabindex: 0 });
  const typing = element("div", { class: "typing", hidden: "", "aria-hidden": true }, "печатает…");
  const input = element("textarea", {
    rows: 1,
    maxlength: 4096,
    placeholder: "Сообщение…",
    "aria-label": "Сообщение",
    enterkeyhint: "send",
    oninput: fitInput,
    onkeydown: (event) => void (event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)),
  });
  const questionText = element("span", { id: "question", "aria-live": "polite" });
  const question = element(
    "div",
    { class: "question", role: "group", "aria-labelledby": "question", hidden: "" },
    questionText,
    element("button", { onclick: erase }, "Удалить"),
    element("button", { onclick: () => askToErase(false) }, "Оставить"),
  );
  const launcher = iconButton("chat", "Открыть чат", { class: "launcher", "aria-haspopup": "dialog", onclick: () => setOpen(true) });
  const panel = element(
    "section",
    { class: "panel", role: "dialog", "aria-labelledby": "title", hidden: "" },
    element(
      "header",
      {},
      element("div", { class: "avatar", "aria-hidden": true }, [...title][0] ?? ""),
      element("div", { class: "name" }, element("h2", { id: "title" }, title), "чат-бот"),
      iconButton("erase", "Удалить переписку", { onclick: () => askToErase(true) }),
      iconButton("close", "Закрыть чат", { onclick: () => setOpen(false) }),
    ),
    question,
    log,
    typing,
    element("form", { onsubmit: submit }, input, iconButton("send", "Отправить", { type: "submit" })),
  );
  const widget = element("div", { class: "widget", lang: "ru" }, launcher, panel);
  const accent = [color, defaults.color, "#4f46e5"].find((each) => CSS.supports("color", each));
  widget.style.setProperty("--accent", accent);
  widget.style.setProperty("--on-accent", inkOn(accent));

  // Typing here must not set off the page's shortcuts.
  for (const type of ["keydown", "keyup", "keypress"]) panel.addEventListener(type, (event) => event.stopPropagation());
  panel.addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
  for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fitScreen);
  addEventListener("storage", (event) => {
    // Another tab of the site has added to the chat.
    if (event.key === storageKey) inTurn(() => ((chat = load()), showAll()));
  });

  const host = element("otklik-chat");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet(); // unlike a style element, it needs no exception in the page's security policy
  sheet.replaceSync(defaults.css);
  root.adoptedStyleSheets = [sheet];
  root.append(widget);
  showAll();

  const mount = () => document.querySelector("otklik-chat") || document.body.append(host);
  if (document.body) mount();
  else addEventListener("DOMContentLoaded", mount);
})();
