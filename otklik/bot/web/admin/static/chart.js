import { call, card, element, heading, table } from "./common.js";

const SERIES = { messages: "Сообщений", fallbacks: "Без ответа", up: "Понравилось", down: "Не понравилось" };
const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("ru", { day: "numeric", month: "short" });

export async function chart() {
  const days = await call("days", { minutes_east: -new Date().getTimezoneOffset() });
  const total = (key) => days.reduce((sum, day) => sum + day[key], 0).toLocaleString("ru");
  const figures = Object.entries(SERIES).map(([key, name]) => card(element("b", { class: key }, total(key)), name));
  const rows = days.filter((day) => day.messages).toReversed().map((day) => [dayName(day.day), ...Object.keys(SERIES).map((key) => day[key])]);
  return [
    ...heading("Статистика", "За последние 30 дней, по сохранённым разговорам."),
    element("div", { class: "figures" }, figures),
    card(element("h3", {}, "Сообщения и сколько из них без ответа"), bars(days, ["messages", "fallbacks"])),
    card(element("h3", {}, "Оценки"), bars(days, ["up", "down"])),
    rows.length > 0 && card(table(["День", ...Object.values(SERIES)], rows)),
  ];
}

function bars(days, keys) {
  const top = 2 * Math.ceil(Math.max(1, ...days.flatMap((day) => keys.map((key) => day[key]))) / 2);
  const [left, step, y] = [44, 26, (value) => 140 - (130 * value) / top];
  const grid = [0, top / 2, top].flatMap((value) => [
    element("line", { x1: left, x2: left + step * days.length, y1: y(value), y2: y(value) }),
    element("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value),
  ]);
  const columns = days.flatMap((day, at) => [
    ...keys.map((key, place) => {
      const box = { class: key, x: left + at * step + 3 + 10 * place, y: y(day[key]), width: 10, height: y(0) - y(day[key]) };
      return element("rect", box, element("title", {}, `${dayName(day.day)} — ${SERIES[key].toLowerCase()}: ${day[key]}`));
    }),
    at % 5 === 4 && element("text", { x: left + (at + 0.5) * step, y: 158, "text-anchor": "middle" }, dayName(day.day)),
  ]);
  return element("svg", { viewBox: "0 0 840 165", role: "img", "aria-label": keys.map((key) => SERIES[key]).join(", ") }, grid, columns);
}
