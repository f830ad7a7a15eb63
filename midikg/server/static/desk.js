// The review desk's keys, and going on to the next piece when this one has no question left.

import { isRefused, page, undo } from "./decisions.js";

const MOST_REMEMBERED = 200;
const OPEN = ".asked .answer.suggested:not(.closed)";
const next = document.getElementById("next");
const all = (selector) => [...document.querySelectorAll(selector)];
let hadOpen = Boolean(document.querySelector(OPEN));
let latest = null;

// This tab's decisions, which outlast a reload, so that `u` never takes back another reviewer's.
const memory = `midikg/made/${document.querySelector("meta[name=project]").content}`;
const made = () => JSON.parse(sessionStorage.getItem(memory) ?? "[]");
const remember = (entries) => sessionStorage.setItem(memory, JSON.stringify(entries.slice(-MOST_REMEMBERED)));

const current = () => document.activeElement.closest(".answer:not(.closed)");

function focusOpen() {
  if (!current() && !document.activeElement.matches("input, select, button, a, summary")) document.querySelector(OPEN)?.focus({ preventScroll: true });
}

function step(by) {
  const answers = all(".answer:not(.closed)").filter((answer) => answer.checkVisibility());
  answers[current() ? answers.indexOf(current()) + by : 0]?.focus();
}

async function undoLast() {
  const button = current()?.querySelector(".undo");
  const entry = made().at(-1);
  if (button || !entry) return (button ?? document.querySelector("#latest .undo"))?.click();
  await isRefused(undo(entry.id, `Undoing ${entry.summary}`));
  if (entry.here !== location.pathname + location.search) location.href = entry.here;
}

function correct() {
  const form = current()?.closest(".question").querySelector(".correction");
  if (!form) return document.querySelector(".add input")?.focus();
  form.open = true;
  form.querySelector("[name=typed]").focus();
}

const press = (selector, within = document) => within?.querySelector(selector)?.click();
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  n: () => next?.click(),
  p: () => history.back(),
  a: () => press(".accept", current()),
  r: () => press(".reject", current()),
  w: () => press(".why summary", current()),
  c: correct,
  u: undoLast,
  v: () => press("#for-versions"),
  o: () => press(".open"),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=checkbox], [type=range]), select")) {
    const form = event.key === "Escape" && event.target.closest(".correction");
    if (!form) return;
    form.open = false;
    form.closest(".question").querySelector(".answer:not(.closed)")?.focus();
  } else if (KEYS[event.key] && !(event.ctrlKey || event.metaKey || event.altKey || (event.key.startsWith("Arrow") && !current()))) {
    event.preventDefault();
    // A key held down must not decide one question after another.
    if (!(event.repeat && "arunp".includes(event.key))) KEYS[event.key]();
  }
});

page.addEventListener("decided", async ({ detail: entry }) => {
  const { id, summary, here, undoes } = (latest = entry);
  remember(undoes ? made().filter((it) => it.id !== undoes) : [...made(), { id, summary, here }]);
  const open = document.querySelector(OPEN);
  const isFinished = hadOpen && !open && !undoes;
  if (open && !undoes) open.focus();
  if (await isRefused(entry)) remember(made().filter((it) => it.id !== id));
  else if (isFinished && latest === entry && !document.activeElement.matches("input")) next.click();
});
page.addEventListener("redrawn", () => {
  // The page is redrawn before it tells of the decision, which must still find what was open.
  queueMicrotask(() => (hadOpen = Boolean(document.querySelector(OPEN))));
  focusOpen();
});

// The address names the piece, so that a reload or Back shows it again.
history.replaceState(null, "", document.getElementById("kinds").dataset.here);
document.getElementById("outbox").hidden = false;
focusOpen();
