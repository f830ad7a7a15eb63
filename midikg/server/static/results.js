// A query's results. YASGUI's own viewer is not used: it reads markup and {{…}} in literals.

const ROWS_AT_ONCE = 200;
const MOST_CHARACTERS = 200_000;

const place = document.getElementById("results");
const [pages, prefixes] = ["pages", "prefixes"].map((name) => Object.entries(JSON.parse(place.dataset[name])));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Our own IRIs lead to their pages here, and only web addresses are links at all.
function shown(term) {
  if (term?.type !== "uri") return term?.type === "triple" ? JSON.stringify(term.value) : term?.value ?? "";
  const iri = term.value;
  const [prefix, namespace] = prefixes.find(([, start]) => iri.startsWith(start)) ?? [];
  const [start, path] = pages.find(([start]) => iri.startsWith(start)) ?? [];
  const text = prefix ? `${prefix}:${iri.slice(namespace.length)}` : iri;
  const href = start ? location.origin + path + iri.slice(start.length) : iri;
  return /^https?:\/\//i.test(href) ? make("a", { href }, text) : text;
}

function table(names, bindings) {
  const body = make("tbody");
  const more = make("button", { onclick: extend });
  function extend() {
    const rows = bindings.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE);
    body.append(...rows.map((row) => make("tr", {}, ...names.map((name) => make("td", {}, shown(row[name]))))));
    more.hidden = body.rows.length === bindings.length;
    more.textContent = `Show more (${(bindings.length - body.rows.length).toLocaleString("en")} left)`;
  }
  extend();
  const head = make("thead", {}, make("tr", {}, ...names.map((name) => make("th", {}, name))));
  return [make("table", {}, head, body), more];
}

// Returns what the answer is, the extension of its file, and the elements that show it.
function view(text, type) {
  if (!type.includes("json")) {
    const cut = text.length > MOST_CHARACTERS ? "\n… the download has the rest" : "";
    return ["A graph", "ttl", make("pre", {}, text.slice(0, MOST_CHARACTERS) + cut)];
  }
  const { head, results, boolean } = JSON.parse(text);
  if (!results) return ["An answer", "json", make("pre", {}, String(boolean))];
  const count = results.bindings.length;
  return [`${count.toLocaleString("en")} row${count === 1 ? "" : "s"}`, "json", ...table(head.vars, results.bindings)];
}

export async function showResults(query, pending) {
  const started = performance.now();
  URL.revokeObjectURL(place.querySelector("[download]")?.href);
  place.replaceChildren(make("p", { className: "faint" }, "Running…"));
  try {
    const response = await pending;
    const file = await response.blob();
    const text = await file.text();
    if (!response.ok) throw new Error(text);
    const took = Math.round(performance.now() - started);
    const [what, extension, ...elements] = view(text, file.type);
    const download = make("a", { href: URL.createObjectURL(file), download: `results.${extension}` }, "Download");
    const sheet = make("a", { href: `/sparql?${new URLSearchParams({ format: "spreadsheet", query })}` }, "CSV for a spreadsheet");
    place.replaceChildren(make("p", { className: "faint" }, `${what} in ${took} ms · `, download, " · ", sheet), ...elements);
  } catch (error) {
    if (error.name !== "AbortError") place.replaceChildren(make("p", { className: "notice" }, error.message));
  }
}
