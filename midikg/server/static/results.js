// A query's answer. YASGUI's own viewer is not used: it reads markup and {{…}} in literals.

import { ask, counted, make } from "./dom.js";

const ROWS_AT_ONCE = 200;
const MOST_CHARACTERS = 200_000;
// What may follow a prefix in a query, without escapes.
const LOCAL_NAME = /^(?:\w|%[\da-f]{2})(?:[\w.-]|%[\da-f]{2})*(?<!\.)$/i;

const within = (iri, starts) => Object.entries(starts).find(([start]) => iri.startsWith(start)) ?? [];

// An IRI is written as a query takes it. Ours lead to their pages here, and only web addresses are links at all.
function shown(term, { prefixes, pages }) {
  if (term?.type !== "uri") return term?.type === "triple" ? JSON.stringify(term.value) : term?.value ?? "";
  const iri = term.value;
  const fits = ([, start]) => iri.startsWith(start) && LOCAL_NAME.test(iri.slice(start.length));
  const [prefix, namespace] = Object.entries(prefixes).find(fits) ?? [];
  const [start, path] = within(iri, pages);
  const text = prefix ? `${prefix}:${iri.slice(namespace.length)}` : `<${iri}>`;
  const href = start ? location.origin + path + iri.slice(start.length) : iri;
  return /^https?:\/\//i.test(href) ? make("a", { href }, text) : text;
}

function table(names, bindings, known) {
  const body = make("tbody");
  const more = make("button", { onclick: extend });
  function cell(row, name) {
    const element = make("td", {}, shown(row[name], known));
    element.dataset.name = name;
    return element;
  }
  function extend() {
    const rows = bindings.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE);
    body.append(...rows.map((row) => make("tr", {}, ...names.map((name) => cell(row, name)))));
    more.hidden = body.rows.length === bindings.length;
    more.textContent = `Show more (${(bindings.length - body.rows.length).toLocaleString("en")} left)`;
  }
  extend();
  const head = make("thead", {}, make("tr", {}, ...names.map((name) => make("th", {}, name))));
  const frame = make("div", { className: "rows", tabIndex: 0 }, make("table", {}, head, body));
  // Columns that cannot stand side by side stand below each other, so that none is out of sight.
  new ResizeObserver(() => requestAnimationFrame(() => {
    frame.classList.remove("stacked");
    frame.classList.toggle("stacked", frame.scrollWidth > frame.clientWidth);
  })).observe(frame);
  return [frame, more];
}

// Returns what the answer is, the extension of its file, and the elements that show it.
function view({ text, type }, known) {
  if (!type.includes("json")) {
    const cut = text.length > MOST_CHARACTERS ? "\n… the download has the rest" : "";
    return ["A graph", "ttl", make("pre", {}, text.slice(0, MOST_CHARACTERS) + cut)];
  }
  const { head, results, boolean } = JSON.parse(text);
  if (!results) return ["An answer", "json", make("pre", {}, String(boolean))];
  return [counted(results.bindings.length, "row"), "json", ...table(head.vars, results.bindings, known)];
}

function save(blob, extension) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: `results.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The answer itself is sent back, so the sheet has the rows that are shown, whatever has changed since.
async function sheetOf(answer, format) {
  const packed = new Blob([answer.text]).stream().pipeThrough(new CompressionStream("gzip"));
  const options = { method: "POST", body: await new Response(packed).blob(), headers: { "Content-Type": answer.type } };
  return (await ask(`/query/results.${format}`, options)).blob();
}

export function resultsView(answer, data) {
  const [what, extension, ...elements] = view(answer, { prefixes: JSON.parse(data.prefixes), pages: JSON.parse(data.pages) });
  const notice = make("p", { className: "notice", hidden: !answer.hints }, decodeURIComponent(answer.hints));
  const button = (label, format, blob) => make("button", {
    className: "small",
    onclick: async () => {
      try {
        save(await blob(), format);
      } catch (error) {
        Object.assign(notice, { hidden: false, textContent: `No download: ${error.message}` });
      }
    },
  }, label);
  const downloads = make("p", { className: "downloads" },
    "Download",
    button("Excel", "xlsx", () => sheetOf(answer, "xlsx")),
    button("CSV", "csv", () => sheetOf(answer, "csv")),
    button(extension === "ttl" ? "Turtle" : "JSON", extension, () => new Blob([answer.text], { type: answer.type })));
  return [make("header", {}, make("p", { className: "faint", role: "status" }, `${what} in ${answer.took} ms`), downloads), notice, ...elements];
}
