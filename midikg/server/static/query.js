// YASGUI's editor, tied to this server's endpoint.

import { showResults } from "./results.js";

const place = document.getElementById("editor");
const examples = [...document.querySelectorAll(".examples button")];
let running = null;

const editor = new Yasgui.Yasqe(place, {
  value: examples[0].dataset.query,
  requestConfig: { endpoint: new URL("/sparql", location).href },
  showQueryButton: false,
  editorHeight: "340px",
});
// These two would ask a vocabulary service on the web.
editor.disableCompleter("class");
editor.disableCompleter("property");
editor.addKeyMap({ "Ctrl-Enter": run, "Cmd-Enter": run });

// A new query cancels the one before, which the server then stops.
function run() {
  running?.abort();
  running = new AbortController();
  const query = editor.getValue();
  showResults(query, fetch("/sparql", {
    method: "POST",
    body: new URLSearchParams({ query }),
    signal: running.signal,
  }));
}

function markExample() {
  const chosen = examples.find((example) => example.dataset.query === editor.getValue());
  for (const example of examples) example.ariaPressed = example === chosen;
  document.getElementById("about").textContent = chosen?.dataset.about ?? "Your own query.";
}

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
