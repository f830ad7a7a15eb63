// The query page. The address holds the query, and each run is a step of the browser's history.

import { ask, make } from "./dom.js";
import { openEditor } from "./editor.js";
import { resultsView } from "./results.js";

// A larger answer is not kept in the history; Back then runs its query again.
const MOST_KEPT = 4_000_000;

const [place, stop, about] = ["results", "stop", "about"].map((id) => document.getElementById(id));
const examples = [...document.querySelectorAll(".examples button")];
const editor = openEditor(document.querySelector("#editor textarea"), {
  prefixes: JSON.parse(place.dataset.prefixes),
  onRun: run,
  onChange: noteEdit,
});
let running = null;
let noting = null;

const addressOf = (query) => `/query#${new URLSearchParams({ query })}`;
const say = (className, text) => place.replaceChildren(make("p", { className }, text));

function markExample() {
  const chosen = examples.find((example) => example.dataset.query === editor.read());
  for (const example of examples) example.ariaPressed = example === chosen;
  about.textContent = chosen?.dataset.about ?? "Your own query.";
}

// The first edit after a run is a new step, so that Back finds that run as it was.
function keepEdit() {
  if (!noting) return;
  noting = clearTimeout(noting);
  history[history.state?.ran ? "pushState" : "replaceState"](null, "", addressOf(editor.read()));
}

// Browsers refuse to change the history at every key.
function noteEdit() {
  noting ||= setTimeout(keepEdit, 350);
  markExample();
}

function halt() {
  running?.abort();
  running = null;
  stop.hidden = true;
}

async function run() {
  halt();
  keepEdit();
  const [query, started, own] = [editor.read(), performance.now(), (running = new AbortController())];
  const isNew = history.state?.ran && history.state.ran !== query;
  history[isNew ? "pushState" : "replaceState"]({ ran: query }, "", addressOf(query));
  stop.hidden = false;
  say("faint", "Running…");
  try {
    const response = await ask("/sparql", { method: "POST", body: new URLSearchParams({ query }), signal: own.signal });
    const answer = {
      text: await response.text(),
      type: response.headers.get("Content-Type"),
      hints: response.headers.get("Midikg-Hints") ?? "",
      took: Math.round(performance.now() - started),
    };
    place.replaceChildren(...resultsView(answer, place.dataset));
    if (history.state?.ran === query && answer.text.length < MOST_KEPT) history.replaceState({ ran: query, answer }, "");
  } catch (error) {
    if (!own.signal.aborted) say("notice", error.message);
  }
  if (running === own) halt();
}

function followAddress() {
  halt();
  noting = clearTimeout(noting);
  const given = new URLSearchParams(location.hash.slice(1)).get("query") ?? new URLSearchParams(location.search).get("query");
  editor.write(given ?? examples[0].dataset.query);
  markExample();
  const { ran, answer } = history.state ?? {};
  place.replaceChildren(...(answer ? resultsView(answer, place.dataset) : []));
  if (ran && !answer) run();
}

for (const example of examples) {
  example.addEventListener("click", () => {
    keepEdit();
    editor.write(example.dataset.query);
    history.pushState(null, "", addressOf(example.dataset.query));
    markExample();
    document.getElementById("editor").scrollIntoView({ block: "nearest" });
    run();
  });
}
document.getElementById("run").addEventListener("click", run);
// The server ends a query whose client has gone.
stop.addEventListener("click", () => {
  halt();
  history.replaceState(null, "");
  say("notice", "Stopped.");
  document.getElementById("run").focus();
});
addEventListener("pointerdown", keepEdit);
addEventListener("popstate", followAddress);
followAddress();
