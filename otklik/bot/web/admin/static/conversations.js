import { badge, button, call, card, element, heading, moment, muted, reporting, row, table } from "./common.js";
import { inRussian } from "./messages.js";

const KINDS = { taught: "ваш ответ", clarify: "уточнение", small_talk: "болтовня", guarded: "отказ", fallback: "нет ответа" };
const CHANNELS = { web: "Сайт", telegram: "Telegram", terminal: "Терминал" };
const RULES = {
  "": "выбран",
  "poor match": "слабое совпадение",
  outranked: "нашёлся лучше",
  guarded: "опасная тема",
  banned: "запрещён",
  repeat: "уже звучал",
  "repeat or banned": "уже звучал или запрещён",
  echo: "повторяет сообщение",
  "one question too many": "слишком много вопросов подряд",
  "about its speaker": "говорит о чужой жизни",
  "answered a question about its speaker": "говорит о чужой жизни",
  "guesses the user's gender": "угадывает пол собеседника",
  "wrong gender or form of address": "не тот род или обращение",
  "business question": "деловой вопрос, болтовня не годится",
};

export async function conversations() {
  const chats = Map.groupBy(await call("conversations"), (exchange) => exchange.chat);
  const cards = [...chats].map(([chat, newestFirst]) => {
    const exchanges = newestFirst.toReversed();
    const turns = exchanges.flatMap((each) => [each.message, each.reply]);
    return card(
      element("h3", {}, CHANNELS[chat.split(":")[0]] ?? "Программа", badge(moment(newestFirst[0].time))),
      exchanges.map((each, at) => exchange(each, () => call("why", { text: each.message, history: turns.slice(0, 2 * at) }))),
    );
  });
  return [...heading("Разговоры", "Последние 500 сообщений. «Почему» показывает, как бот выбрал бы ответ сейчас."), ...(cards.length ? cards : [card("Боту ещё никто не писал.")])];
}

export function testChat() {
  const history = [];
  const log = element("div", { role: "log" });
  const input = element("input", { placeholder: "Сообщение…", "aria-label": "Сообщение", maxlength: 4096 });

  async function send(text) {
    const explanation = await call("why", { text, history });
    const { text: reply, id, kind, options } = explanation.reply;
    history.push(text, reply);
    log.append(exchange({ message: text, reply, reply_id: id, kind }, () => explanation));
    if (options.length) log.append(row(options.map((option) => button(option, () => send(option)))));
    input.scrollIntoView({ block: "nearest" });
  }

  function onsubmit(event) {
    event.preventDefault();
    if (input.value.trim()) reporting(() => send(input.value).then(() => (input.value = "")));
  }

  const form = element("form", { onsubmit }, row(input, element("button", { class: "main" }, "Отправить")));
  return [...heading("Пробный чат", "Эти сообщения нигде не сохраняются и не попадают в статистику."), card(log, form)];
}

function exchange({ message, reply, reply_id: id, kind, rating }, explain) {
  const reasons = element("div");

  async function why() {
    if (reasons.firstChild) return reasons.replaceChildren();
    const { candidates } = await explain();
    const rows = candidates.map((each) => [each.score?.toFixed(2) ?? "—", each.text, each.prompt, inRussian(each.source), RULES[each.dropped] ?? each.dropped]);
    reasons.append(rows.length ? table(["Оценка", "Ответ", "На вопрос", "Источник", "Итог"], rows) : muted("Других вариантов бот не рассматривал."));
  }

  // A bundled reply is banned by its id too, because its words vary with the visitor's name.
  const ban = button("Запретить", async () => {
    await call("ban", { replies: id.startsWith("starter:") ? [reply, id] : [reply] });
    ban.replaceWith(badge("запрещён"));
  }, "small danger");
  return element(
    "div",
    {},
    element("p", { class: "bubble visitor" }, message),
    element("p", { class: "bubble" }, reply),
    row(badge(KINDS[kind]), rating && badge(rating > 0 ? "понравился" : "не понравился"), button("Почему", why, "small"), kind !== "clarify" && ban),
    reasons,
  );
}
