// The review desk. A decision shows at once, and is saved in turn while the reviewer goes on.

const items = [...document.querySelectorAll(".item")];
const saving = document.getElementById("saving");
const more = document.getElementById("more");
// For each decided item, oldest first: a promise of the ids of its stored decisions.
const decided = new Map();
let lastWrite = Promise.resolve();
let unsaved = 0;
let current = items[0];

function showProgress() {
  const failed = document.querySelectorAll(".failure:not([hidden])").length;
  saving.textContent = unsaved ? `Saving ${unsaved}…` : failed ? `${failed} not saved` : "All saved";
}

// Resolves to the ids of the decisions made, or to null if the write failed.
function write(item, address, body) {
  const failure = item.querySelector(".failure");
  failure.hidden = true;
  unsaved += 1;
  showProgress();
  lastWrite = lastWrite.then(async () => {
    try {
      const fields = await body();
      if (!fields) return [];
      const response = await fetch(address, { method: "POST", body: fields, headers: { Accept: "application/json" } });
      if (!response.ok) throw new Error(await response.text());
      return (await response.json()).decisions;
    } catch (error) {
      Object.assign(failure, { hidden: false, textContent: `Not saved: ${error.message}` });
      return null;
    } finally {
      unsaved -= 1;
      showProgress();
    }
  });
  return lastWrite;
}

function mark(item, ids, outcome) {
  if (ids) decided.set(item, ids);
  else decided.delete(item);
  if (outcome) item.querySelector(".outcome b").textContent = outcome;
  item.classList.toggle("decided", Boolean(ids));
  item.querySelector(".choices").hidden = Boolean(ids);
  item.querySelector(".outcome").hidden = !ids;
  item.querySelector(".correction")?.setAttribute("hidden", "");
}

async function decide(item, form, button) {
  const fields = new URLSearchParams(new FormData(form, button));
  const verdict = fields.get("verdict") === "accepted" ? "Accepted" : "Rejected";
  const ids = write(item, form.action, () => fields);
  mark(item, ids, form.matches(".correction") ? `Corrected to ${fields.get("value")}` : verdict);
  const later = items.slice(items.indexOf(item)).find((other) => !decided.has(other));
  (later ?? more ?? item).focus();
  if (!(await ids) && decided.get(item) === ids) mark(item, null);
}

async function undo(item) {
  const ids = decided.get(item);
  if (!ids) return;
  mark(item, null);
  item.focus();
  const token = item.querySelector("[name=token]").value;
  const undone = await write(item, "/review/undo", async () => {
    const stored = await ids;
    return stored && new URLSearchParams([["token", token], ...stored.map((id) => ["decision", id])]);
  });
  if (!undone && !decided.has(item)) mark(item, ids);
}

function press(selector) {
  const control = current.querySelector(selector);
  if (control && !control.closest("[hidden]")) control.click();
}

const step = (by) => items[items.indexOf(current) + by]?.focus();
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  a: () => press(".accept"),
  r: () => press(".reject"),
  c: () => press(".correct"),
  w: () => press("summary"),
  o: () => press(".open"),
  u: () => undo(decided.has(current) ? current : [...decided.keys()].at(-1)),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input")) {
    if (event.key !== "Escape") return;
    current.focus();
    event.target.form.hidden = true;
  } else if (current && KEYS[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    // A key held down must not decide a whole page.
    if (!(event.repeat && "aru".includes(event.key))) KEYS[event.key]();
  }
});

for (const item of items) {
  item.addEventListener("focusin", () => (current = item));
  item.addEventListener("submit", (event) => {
    event.preventDefault();
    decide(item, event.target, event.submitter);
  });
  item.querySelector(".undo").addEventListener("click", () => undo(item));
  item.querySelector(".correct")?.addEventListener("click", () => {
    item.querySelector(".correction").hidden = false;
    item.querySelector("[list]").focus();
  });
}

more?.addEventListener("click", async (event) => {
  event.preventDefault();
  await lastWrite;
  // What was decided has left the queue, so only the rest is to be skipped.
  const address = new URL(more.href);
  address.searchParams.set("skip", address.searchParams.get("skip") - decided.size);
  location.href = address;
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
current?.focus({ preventScroll: true });
