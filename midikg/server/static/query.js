// YASGUI's editor and result viewer, tied to this server's endpoint.

const { Yasqe, Yasr } = Yasgui;
const place = document.getElementById("editor");
const shown = document.getElementById("results");
const examples = [...document.querySelectorAll(".examples button")];
const pages = Object.entries(JSON.parse(place.dataset.pages));

// A spreadsheet would run a title such as "=1+1" from the table's CSV download.
Yasr.plugins.table.prototype.download = undefined;
Yasr.plugins.table.defaults.openIriInNewWindow = false;

const editor = new Yasqe(place, {
  value: examples[0].dataset.query,
  requestConfig: { endpoint: new URL("/sparql", location).href },
  showQueryButton: false,
  editorHeight: "340px",
});
// These two would ask a vocabulary service on the web.
editor.disableCompleter("class");
editor.disableCompleter("property");

const results = new Yasr(shown, {
  persistenceId: null,
  prefixes: JSON.parse(place.dataset.prefixes),
  plugins: { table: { dynamicConfig: { compact: true, isEllipsed: false } } },
});
editor.on("queryResponse", (_, response, milliseconds) => {
  shown.hidden = false;
  results.setResponse(response, milliseconds);
});

// Our own IRIs lead to their pages here, and only web addresses are links at all.
new MutationObserver(() => {
  for (const link of shown.querySelectorAll("a.iri:not([data-checked])")) {
    const iri = link.getAttribute("href") ?? "";
    const [start, path] = pages.find(([start]) => iri.startsWith(start)) ?? [];
    link.dataset.checked = "";
    if (start) link.href = location.origin + path + iri.slice(start.length);
    else if (!/^https?:\/\//i.test(iri)) link.removeAttribute("href");
  }
}).observe(shown, { childList: true, subtree: true });

function markExample() {
  const chosen = examples.find((example) => example.dataset.query === editor.getValue());
  for (const example of examples) example.ariaPressed = example === chosen;
  document.getElementById("about").textContent = chosen?.dataset.about ?? "Your own query.";
}

// The viewer shows the error.
const run = () => editor.query().catch(() => {});

for (const example of examples) {
  example.addEventListener("click", () => {
    editor.setValue(example.dataset.query);
    place.scrollIntoView({ block: "nearest" });
    run();
  });
}
document.getElementById("run").addEventListener("click", run);
editor.on("change", markExample);
markExample();
