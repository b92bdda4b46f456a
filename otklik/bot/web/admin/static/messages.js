// The server's remarks about a file, which it words in English for the command line. A test keeps the two in step.

const UNCALCULATED = "Некоторые формулы не посчитаны и выглядят пустыми: откройте файл в редакторе таблиц и сохраните заново.";

const PHRASES = [
  [/\bsheet (.+?), (?=row \d)/, "лист $1, "],
  [/^sheet (.+) is skipped; to teach it, name.*/, "Лист $1 пропущен: в нём нет столбцов «Вопрос» и «Ответ»."],
  [/\b(?:row|line) (\d+)/, "строка $1"],
  [/^taught$/, "добавлено вручную"],
  [/^some formulas have no saved value.*/, UNCALCULATED],
  [/put text that starts with \* or & in quotation marks$/, "текст, который начинается с * или &, возьмите в кавычки"],
  [/the question («.*») has no answer/, "у вопроса $1 нет ответа"],
  [/; if it shares the one above[^;]*/, ". Если ответ тот же, что выше, отметьте это галочкой и загрузите файл снова."],
  [/\.?; some formulas have no saved value.*/, `. ${UNCALCULATED}`],
  [/ has no answer, so it is skipped as a heading$/, " без ответа, пропущено как заголовок."],
  [/the answer («.*») has no question/, "у ответа $1 нет вопроса"],
  [/there is no question$/, "нет вопроса"],
  [/ has more cells than the header.*/, ": ячеек больше, чем в заголовке. Текст с разделителем нужно взять в кавычки."],
  [/a quotation mark is opened.*/, "кавычка открыта и не закрыта в конце ячейки. В тексте лучше ставить « »."],
  [/expected two columns.*/, "непонятно, где вопрос и где ответ. Назовите два столбца «Вопрос» и «Ответ»."],
  [/several columns are named as answers.*/, "столбцов с ответами несколько. Переименуйте лишние."],
  [/there are several answers; give one$/, "ответов несколько, оставьте один"],
  [/a question may have up to.*/, "вопрос может быть до 1000 знаков, ответ — до 20 000."],
  [/^it has no questions and answers$/, "В файле нет вопросов с ответами."],
  [/^not a readable spreadsheet.*/, "Файл повреждён или это не таблица."],
  [/^this is an old \.xls.*/, "Файл в старом формате или с паролем. Сохраните его как .xlsx или .csv."],
  [/^not text in UTF-8.*/, "Это не таблица и не текст."],
  [/^(?:a table may have|it unpacks to|it has more than).*/, "Таблица слишком большая."],
  [/^(?:broken YAML|nested over).*|expected (?:text|`- question).*/, "ошибка в разметке YAML"],
];

export function inRussian(message) {
  return PHRASES.reduce((text, [english, russian]) => text.replace(english, russian), message);
}
