// The page knows its public address better than a server behind a proxy does.
const snippet = document.getElementById("snippet");
snippet.textContent = `<script src="${new URL("widget.js", location.href)}" async></script>`;

document.getElementById("copy").onclick = async ({ target }) => {
  getSelection().selectAllChildren(snippet); // without https there is no clipboard, and this is the next best thing
  await navigator.clipboard?.writeText(snippet.textContent);
  target.textContent = navigator.clipboard ? "Скопировано" : "Нажмите Ctrl+C";
};
