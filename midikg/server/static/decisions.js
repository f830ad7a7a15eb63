// The forms that decide. A decision shows at once, and the page follows once it is saved.

import { ask, counted, make, pageAt } from "./dom.js";
import { add, drop, entries, flush, outbox } from "./outbox.js";

const PATIENCE_MS = 1200;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [bar, refused, saving, offered] = ["outbox", "refused", "saving", "values"].map((id) => document.getElementById(id));
const markup = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));
// What this page knows of although it is newer than the state that its forms name.
const own = new Set(entries().flatMap((entry) => [entry.id, entry.undoes ?? entry.id]));
// Saved, and not yet in the page that the server sent.
let unshown = [];
let refreshes = 0;

// It tells when the reviewer has "decided", and when the page has been "redrawn".
export const page = new EventTarget();

export function submit(entry) {
  const queued = add({ here: location.pathname + location.search, ...entry });
  own.add(queued.id).add(entry.undoes ?? queued.id);
  page.dispatchEvent(new CustomEvent("decided", { detail: queued }));
  return queued;
}

export const undo = (id, summary) => submit({ address: "/review/undo", fields: [["decision", id]], undoes: id, summary });

// Resolves to whether the entry was refused, as far as is known after a moment.
export async function isRefused(entry) {
  await Promise.race([flush(), new Promise((resolve) => setTimeout(resolve, outbox.delay ? 0 : PATIENCE_MS))]);
  return entries().some((it) => it.id === entry.id && it.error);
}

function entryOf(form, button) {
  const fields = new FormData(form, button);
  const [question, answer] = [form.closest(".question"), form.closest(".answer")];
  const forVersions = document.getElementById("for-versions")?.checked && !fields.get("part");
  if (forVersions) fields.set("versions", "all");
  const seen = forVersions ? document.getElementById("seen-of-group").textContent : fields.get("seen");
  fields.set("seen", [seen, ...[...own].map((id) => `?${id}`)].join(" "));
  fields.delete("token");
  const name = question?.dataset.name ?? form.field.selectedOptions?.[0].text;
  const said = `${name}: ${answer?.dataset.label ?? fields.get("typed")}, ${fields.get("verdict")}`;
  return {
    address: form.getAttribute("action"),
    fields: [...fields],
    summary: form.dataset.summary ?? said + (forVersions ? " for all versions" : ""),
    title: document.getElementById("title")?.textContent,
    question: question?.dataset.question,
    rejects: fields.get("verdict") === "rejected" && answer?.dataset.value,
  };
}

function showWaiting() {
  const waiting = [...unshown, ...entries().filter((entry) => !entry.error && !unshown.some(({ id }) => id === entry.id))];
  const undone = new Set(waiting.map((entry) => entry.undoes));
  for (const note of all(".waiting")) note.remove();
  for (const answer of all(".closed")) answer.classList.remove("closed");
  for (const entry of waiting.filter(({ id }) => !undone.has(id))) {
    const question = all(".question").find((it) => it.dataset.question === entry.question);
    if (!question) continue;
    for (const answer of all(".answer", question)) {
      if (!entry.rejects || entry.rejects === answer.dataset.value) answer.classList.add("closed");
    }
    const button = make("button", { className: "small", onclick: () => undo(entry.id, `Undoing ${entry.summary}`) }, "Undo");
    question.querySelector("ul").after(make("p", { className: "waiting" }, entry.summary, " ", button));
  }
  for (const form of all("form[action='/review/undo']")) form.lastElementChild.disabled = undone.has(form.decision.value);
}

function showProgress() {
  const failed = entries().filter((entry) => entry.error);
  const left = entries().length - failed.length;
  if (refused.dataset.shown !== failed.map(({ id }) => id).join()) {
    refused.dataset.shown = failed.map(({ id }) => id).join();
    refused.replaceChildren(...failed.map((entry) => make("li", {},
      make("b", {}, "Not saved. "), `${entry.summary}. ${entry.error}. `,
      make("a", { href: entry.here }, entry.title ?? "Its page"), " ",
      make("button", { className: "small", onclick: () => drop(entry) }, "Dismiss"))));
    if (failed.length) refresh();
  }
  const delayed = `${counted(left, "decision")} kept in this browser, to be saved as soon as possible: ${outbox.delay}`;
  saving.textContent = left ? (outbox.delay ? delayed : `Saving ${left}…`) : failed.length ? `${failed.length} not saved` : "All saved";
  bar.hidden &&= !(left || failed.length);
  bar.className = failed.length ? "failed" : left && outbox.delay ? "delayed" : "";
}

function redraw() {
  showWaiting();
  showProgress();
  for (const time of all("time:not([datetime])")) {
    time.dateTime = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  }
  page.dispatchEvent(new Event("redrawn"));
}

function renew(region, fresh) {
  const focused = document.activeElement;
  // What is being typed stays, and with it the state that the typist saw.
  if (region.contains(focused) && focused.matches("input") && (focused.value || focused.closest(".correction"))) return false;
  const [question, value] = [focused.closest(".question")?.dataset.question, focused.closest(".answer")?.dataset.value];
  markup.set(region.id, fresh.innerHTML);
  region.replaceWith(fresh);
  const isSame = (answer) => answer.dataset.value === value && answer.closest(".question").dataset.question === question;
  if (!focused.isConnected) all(".answer").find(isSame)?.focus({ preventScroll: true });
  return true;
}

async function refresh() {
  const [turn, shown] = [++refreshes, unshown];
  const fresh = markup.size ? await pageAt(location.href).catch(() => null) : null;
  if (!fresh || turn !== refreshes) return;
  const changed = all("[data-live]", fresh).filter((region) => markup.has(region.id) && markup.get(region.id) !== region.innerHTML);
  const renewed = changed.map((region) => renew(document.getElementById(region.id), region));
  if (renewed.every(Boolean)) unshown = unshown.filter((entry) => !shown.includes(entry));
  redraw();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[method=post]")) return;
  event.preventDefault();
  if (form.decision) return undo(form.decision.value, form.dataset.summary);
  const entry = entryOf(form, event.submitter);
  form.closest(".correction")?.removeAttribute("open");
  if (form.typed?.matches("input:not([type=hidden])")) {
    form.typed.value = "";
    form.typed.blur();
  }
  const queued = submit(entry);
  if (form.dataset.then && !(await isRefused(queued))) location.href = form.dataset.then;
});

// After the first click of a double click, another button may lie under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("form[method=post] button, .waiting button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

document.addEventListener("toggle", ({ target }) => target.matches(".correction[open]") && target.querySelector("[name=typed]").focus(), true);

document.addEventListener("focusin", async ({ target }) => {
  if (!target.matches("[list=values]")) return;
  offered.replaceChildren();
  const address = `/values?${new URLSearchParams({ field: target.form.field.value })}`;
  const values = await ask(address, { headers: { Accept: "application/json" } }).then((it) => it.json(), () => []);
  if (target === document.activeElement) offered.replaceChildren(...values.map((value) => make("option", { value })));
});

outbox.addEventListener("change", redraw);
outbox.addEventListener("saved", ({ detail }) => {
  unshown = [...unshown, detail];
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("pageshow", (event) => event.persisted && refresh());
redraw();
flush();
