import { badge, button, call, card, checkbox, counted, element, excerpt, heading, moment, muted, notify, row } from "./common.js";
import { showOutcome } from "./topics.js";

const WORDINGS = 6;

export async function inbox() {
  const [{ groups, shown }, topics] = await Promise.all([call("inbox"), call("topics")]);
  return [
    ...heading("Входящие", "Сообщения, на которые бот не ответил или получил плохую оценку. Частые — сверху."),
    ...shown.map((waiting) => item(waiting, topics)),
    groups === 0 && card("Пока пусто: без ответа никто не остался."),
    groups > shown.length && card(`Показаны ${shown.length} из ${groups}. Разберите их и обновите страницу.`),
  ];
}

function item({ missed, likely }, topics) {
  const wordings = missed.messages.slice(0, WORDINGS);
  const boxes = wordings.map((text) => checkbox(text, true));
  const answer = element("textarea", { "aria-label": "Новый ответ", placeholder: "Напишите ответ…" });

  async function teach(text, existing) {
    const questions = wordings.filter((_, at) => boxes[at][0].checked);
    if (!text.trim() || !questions.length) return notify("Нужны хотя бы один вопрос и ответ.");
    const ids = questions.length === wordings.length ? missed.ids : [];
    showOutcome(await call("teach", { questions, answer: text, existing, ids }));
    node.replaceChildren(muted(`Готово. На вопрос «${excerpt(questions[0])}» бот теперь отвечает: ${excerpt(text)}`));
  }

  // Filled when opened, because there may be thousands of topics.
  const others = element("select", { "aria-label": "Другая тема" }, element("option", { value: "" }, "Другая тема…"));
  others.onfocus = others.onpointerdown = () => {
    if (others.length === 1) others.append(...topics.map((topic, at) => element("option", { value: at }, excerpt(topic.questions[0]))));
  };
  const suggested = likely.flatMap((id) => topics.filter((topic) => topic.id === id));
  const attach = (topic) => Object.assign(button(excerpt(topic.questions[0], 45), () => teach(topic.answer, true)), { title: topic.answer });

  const node = card(
    element("h3", {}, wordings[0], badge(counted(missed.count, "раз", "раза", "раз")), badge(moment(missed.last))),
    wordings.length > 1 && boxes.map(([, label]) => label),
    missed.down_rated.slice(0, 3).map((reply) => muted(`Не понравился ответ: ${excerpt(reply, 200)}`)),
    answer,
    row(
      button("Ответить", () => teach(answer.value, false), "main"),
      button("Скрыть", async () => (await call("dismiss", { ids: missed.ids }), node.remove())),
    ),
    topics.length > 0 && row(element("span", { class: "muted" }, "Или добавить к теме:"), suggested.map(attach)),
    topics.length > 0 && row(others, button("Добавить", () => others.value && teach(topics[others.value].answer, true))),
  );
  return node;
}
