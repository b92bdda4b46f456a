import { badge, button, call, card, checkbox, counted, element, heading, muted, notify, reporting, request, row } from "./common.js";
import { inRussian } from "./messages.js";

const SHOWN = 100;
const NOTICES = {
  edit_kept: ([question]) => `Ваша правка темы «${question}» сохранена, хотя в файле её нет.`,
  still_deleted: ([question]) => `Тема «${question}» есть в файле, но вы её удалили, и она осталась удалённой.`,
  edit_replaced: ([question]) => `В файле новый ответ на «${question}». Он заменил вашу правку; её текст остался в карточке темы.`,
  left_file: ([question]) => `Темы «${question}» больше нет в файле, но вы её правили, поэтому она осталась.`,
  questions_lost: (questions) => `Тема исчезла из файла, а с ней и добавленные вами вопросы: ${questions.join("; ")}`,
  overrides: ([question]) => `На вопрос «${question}» был другой ответ. Теперь действует ответ из этого файла.`,
  twice: ([question]) => `Вопрос «${question}» встречается в файле дважды с разными ответами. Действует нижний.`,
  alike: ([one, other]) => `Вопросы «${one}» и «${other}» почти не различить, а ответы у них разные.`,
  banned: ([question]) => `Ответ на «${question}» запрещён, бот его не скажет. Снять запрет можно в разделе «Базы».`,
};

export function showOutcome({ notices, notes }) {
  const lines = [...notices.map(([kind, texts]) => NOTICES[kind](texts)), ...notes.map(inRussian)];
  if (lines.length) notify(lines.join("\n"));
}

export async function topics(reload) {
  const all = await call("topics");
  const list = element("div");
  const search = element("input", { type: "search", placeholder: "Поиск по вопросам и ответам", "aria-label": "Поиск", oninput: show });
  const folded = (text) => text.toLowerCase().replaceAll("ё", "е");

  function show() {
    const found = all.filter((topic) => folded([...topic.questions, topic.answer].join("\n")).includes(folded(search.value)));
    list.replaceChildren(...found.slice(0, SHOWN).map((topic) => shown(topic, reload)));
    if (found.length > SHOWN) list.append(card(`Показаны ${SHOWN} из ${found.length}. Уточните поиск.`));
  }

  show();
  const add = () => list.prepend(editor({ questions: [], answer: "" }, reload));
  return [
    ...heading("Ответы", `Бот говорит их слово в слово. Сейчас он знает ${counted(all.length, "тему", "темы", "тем")}.`),
    files(reload),
    row(search, button("Новая тема", add, "main")),
    list,
  ];
}

function files(reload) {
  const [fillDown, fillDownLabel] = checkbox("Пустой ответ — тот же, что строкой выше");
  const [only, onlyLabel] = checkbox("Удалить всё, чего нет в файле");
  const input = element("input", { type: "file", accept: ".xlsx,.csv,.tsv,.txt,.yaml,.yml", hidden: "" });
  input.onchange = () =>
    reporting(async () => {
      const [file] = input.files;
      const reader = new FileReader();
      await new Promise((done) => ((reader.onloadend = done), reader.readAsDataURL(file)));
      input.value = "";
      if (only.checked && !confirm("Все темы и правки, которых нет в этом файле, будут удалены. Продолжить?")) return;
      const content = reader.result.split("base64,")[1] ?? "";
      const outcome = await call("upload", { name: file.name, content, fill_down: fillDown.checked, only: only.checked });
      await reload();
      notify(`Файл ${file.name} загружен.`);
      showOutcome(outcome);
    });

  async function download() {
    const href = URL.createObjectURL(await (await request("download")).blob());
    element("a", { href, download: "otklik-faq.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  return card(
    muted("Таблица Excel или CSV со столбцами «Вопрос» и «Ответ». Файл с тем же именем заменяет прежний."),
    fillDownLabel,
    onlyLabel,
    row(input, button("Загрузить файл", () => input.click()), button("Скачать всё", download)),
  );
}

function shown(topic, reload) {
  const node = card(
    element("h3", {}, topic.questions[0], topic.file && badge(topic.file), topic.edited && badge("изменено")),
    topic.questions.length > 1 && muted(topic.questions.slice(1).join(" · ")),
    element("p", { class: "text" }, topic.answer),
    topic.lost_edit && element("p", { class: "notice" }, `Ваша правка, которую заменил файл: ${topic.lost_edit}`),
    row(button("Изменить", () => node.replaceWith(editor(topic, reload, node)))),
  );
  return node;
}

function editor(topic, reload, before) {
  const [questions, answer] = [topic.questions.join("\n"), topic.answer].map((text) => element("textarea", {}, text));
  const seen = { seen_answer: topic.answer, seen_questions: topic.questions };

  async function save() {
    if (!questions.value.trim() || !answer.value.trim()) return notify("Нужны хотя бы один вопрос и ответ.");
    const now = { questions: questions.value.split("\n"), answer: answer.value };
    const outcome = await (before ? call("edit", { ...seen, ...now }) : call("teach", { ...now, ids: [] }));
    await reload();
    showOutcome(outcome);
  }

  async function remove() {
    if (!confirm(`Удалить тему «${topic.questions[0]}»?`)) return;
    await call("edit", { ...seen, delete: true });
    await reload();
  }

  const node = card(
    element("label", {}, "Вопросы, по одному в строке", questions),
    element("label", {}, "Ответ", answer),
    row(button("Сохранить", save, "main"), button("Отмена", () => node.replaceWith(before ?? "")), before && button("Удалить", remove, "danger")),
  );
  return node;
}
