// Decisions on their way to the server. They are kept in the browser until it has answered, so none
// is lost to a running build, a reload or a restart. Sending one twice does no harm.

import { ask, pageAt } from "./dom.js";

const RETRY_MS = 1000;
const PASSING = [undefined, 502, 503, 504];
const prefix = `midikg/${document.querySelector("meta[name=project]").content}/`;
const tokenOf = (page) => page.querySelector("meta[name=token]").content;
let token = tokenOf(document);
let sending = null;

// It tells of each "change", and of each entry that is "saved". `delay` says why some must wait.
export const outbox = Object.assign(new EventTarget(), { delay: "" });
const tell = (type, detail) => outbox.dispatchEvent(new CustomEvent(type, { detail }));

export function entries() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  return keys.sort().map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
}

function store(entry) {
  localStorage.setItem(prefix + entry.order, JSON.stringify(entry));
}

export function drop(entry) {
  localStorage.removeItem(prefix + entry.order);
  tell("change");
}

// `entry` has the `address` and the `fields` to post, and whatever else the page needs to show it.
export function add(entry) {
  const id = [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const time = Math.max(Date.now(), ...entries().map((other) => other.time + 1));
  const whole = { ...entry, id, time, order: `${time}-${id}` };
  store(whole);
  tell("change");
  flush();
  return whole;
}

function post(entry) {
  const body = new URLSearchParams([...entry.fields, ["token", token], ["batch", entry.id]]);
  return ask(entry.address, { method: "POST", body, headers: { Accept: "application/json" } });
}

async function send(entry) {
  try {
    await post(entry).catch(async (error) => {
      if (error.status !== 403) throw error;
      // The server has been restarted since this page was made.
      const page = await pageAt("/query");
      if (page.querySelector("meta[name=project]")?.content !== prefix.split("/")[1]) throw new Error("Another project");
      token = tokenOf(page);
      return post(entry);
    });
    outbox.delay = "";
    tell("saved", entry);
    drop(entry);
  } catch (error) {
    const isPassing = PASSING.includes(error.status);
    outbox.delay = !isPassing ? "" : error.status === 503 ? "another command is writing to the project" : "the server does not answer";
    if (!isPassing) store({ ...entry, error: error.message });
    tell("change");
    if (isPassing) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function sendAll() {
  for (let entry; (entry = entries().find((it) => !it.error));) await send(entry);
}

// Resolves once nothing is left to send. Where the browser allows, tabs take turns.
export function flush() {
  const previous = sending ?? Promise.resolve();
  return (sending = previous.then(() => navigator.locks?.request(prefix, sendAll) ?? sendAll()));
}

addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (!key?.startsWith(prefix)) return;
  if (!newValue && oldValue && !JSON.parse(oldValue).error) tell("saved", JSON.parse(oldValue));
  tell("change");
});
