import { button, call, card, counted, element, heading, muted, row, table } from "./common.js";

const SHOWN = 200; // sources of a base

export async function bases(reload) {
  const [{ starter, sources, banned }, topics] = await Promise.all([call("bases"), call("topics")]);
  const files = [...Map.groupBy(topics, (topic) => topic.file || "добавлено вручную")].map(([file, own]) => [file, own.length]);
  const allow = (text) => button("Разрешить", async () => (await call("ban", { replies: [text], undo: true }), reload()), "small");
  return [
    ...heading("Базы", "Откуда бот берёт слова. Добавить книги, субтитры и чаты можно командой otklik mine, убрать — otklik remove."),
    card(element("h3", {}, "Ваши ответы"), files.length ? table(["Источник", "Тем"], files) : muted("Пока нет.")),
    card(element("h3", {}, "Встроенная болтовня"), muted(counted(starter, "ситуация", "ситуации", "ситуаций"))),
    ...[...Map.groupBy(sources, (source) => source.base)].map(([base, own]) =>
      card(
        element("h3", {}, `База «${base}»`),
        own.length > SHOWN && muted(`Показаны ${SHOWN} источников из ${own.length}.`),
        table(["Источник", "Пар реплик", "Можно говорить"], own.slice(0, SHOWN).map((each) => [each.name, each.pairs, each.sayable])),
      ),
    ),
    card(element("h3", {}, "Запрещённые ответы"), banned.length ? banned.map((text) => row(allow(text), text)) : muted("Пока нет.")),
  ];
}
