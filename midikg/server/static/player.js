// Playing a piece, or a passage of one of its versions, with a cursor on the roll.

import { ask, make } from "./dom.js";
import { clock, Roll } from "./roll.js";
import { Synth } from "./synth.js";

// Notes are handed over this far ahead, because a hidden tab is woken only once a second.
const AHEAD_S = 1.5;
const LEAD_S = 0.08;
const SKIP_S = 5;
const PATIENCE_MS = 8000;

const player = document.querySelector(".player");
const [button, slider, time, closer, canvas, cursor, now, mutes, visitor] = [
  ".play", "[type=range]", ".clock", ".closer", "canvas", ".cursor", ".now", ".mutes", ".visitor",
].map((selector) => player.querySelector(selector));
const loaded = new Map();
const muted = new Set();
let [synth, piece, music, roll] = [];
let position = 0;
let turns = 0;
// While it plays: the context's time at the piece's start, the next note to hand over, and where to stop.
let run = null;
let isClose = null;

const closeSpan = () => Math.max(5, canvas.clientWidth / 75);
const heard = () => (run ? Math.max(position, synth.context.currentTime - run.origin) : position);

async function load(wanted) {
  if (wanted === piece) return true;
  const turn = ++turns;
  if (!loaded.has(wanted)) loaded.set(wanted, await (await ask(`/piece/${wanted}/music`)).json());
  if (turn !== turns) return false;
  pause();
  [piece, music, position] = [wanted, loaded.get(wanted), 0];
  roll = new Roll(canvas, music);
  for (const part of [...muted]) mute(part, false);
  mutes.replaceChildren(...music.parts.map(muteButton));
  slider.max = music.seconds;
  button.disabled = !music.seconds;
  visitor.hidden = piece === player.dataset.piece;
  Object.assign(visitor.querySelector("a"), { href: `/piece/${piece}`, textContent: music.title });
  show(true);
  return true;
}

function mute(part, isMuted) {
  muted[isMuted ? "add" : "delete"](part);
  synth?.mute(part, isMuted);
  mutes.children[part].ariaPressed = !isMuted;
}

function muteButton({ name, role, colour }, part) {
  const swatch = make("i");
  swatch.style.background = colour;
  const toggle = () => {
    mute(part, !muted.has(part));
    show(true);
  };
  return make("button", { className: "small", ariaPressed: true, title: `${role ?? "No role"}: click to mute or unmute`, onclick: toggle }, swatch, name);
}

function sounding(lane, at) {
  return lane?.findLast(([start]) => start <= at + 0.05)?.[1];
}

function show(isChanged) {
  const at = Math.min(heard(), music.seconds);
  const span = isClose ? closeSpan() : music.seconds || 1;
  const isInView = at >= roll.start && at <= roll.start + span * 0.9;
  const start = !isClose ? 0 : isInView && span === roll.span ? roll.start : Math.max(0, at - span * 0.08);
  if (isChanged || start !== roll.start || span !== roll.span) Object.assign(roll, { start, span }).draw(muted);
  cursor.style.translate = `${roll.left(at)}px`;
  closer.ariaPressed = Boolean(isClose);
  slider.value = at;
  slider.ariaValueText = clock(at);
  const { keys, chords, lines } = music.lanes;
  const said = [keys, chords, lines].map((lane) => sounding(lane, at)).filter(Boolean).join(" · ");
  for (const [element, text] of [[time, `${clock(at)} / ${clock(Math.round(music.seconds))}`], [now, said]]) {
    if (element.textContent !== text) element.textContent = text;
  }
}

function handOver() {
  const { start, end, rings, pitch, gain, pan, program, part } = music.notes;
  const at = heard();
  for (; start[run.next] < Math.min(at + AHEAD_S, run.until) * 1000; run.next++) {
    const n = run.next;
    // A note that began earlier is taken up only if it is held for a while yet.
    if (start[n] < position * 1000 - 1 && (program[n] < 0 || end[n] < (position + 0.2) * 1000)) continue;
    synth.play({
      start: run.origin + Math.max(start[n] / 1000, position),
      end: run.origin + Math.min(rings[n] / 1000, run.until),
      pitch: pitch[n], gain: gain[n] / 1000, pan: pan[n], program: program[n], part: part[n],
    });
  }
  if (at < run.until + 0.3) return;
  const { until } = run;
  pause();
  position = until < music.seconds ? until : 0;
  show();
}

// Browsers let sound begin only in answer to a click or a key.
function wake() {
  if (!synth) {
    synth = new Synth(new AudioContext({ latencyHint: "playback" }));
    for (const part of muted) synth.mute(part, true);
  }
  const complain = () => {
    pause();
    fail(new Error("the browser finds no sound output"));
  };
  const patience = setTimeout(complain, PATIENCE_MS);
  synth.context.resume().then(() => clearTimeout(patience));
}

function play(until = music.seconds) {
  wake();
  isClose ??= true;
  const own = (run = { origin: synth.context.currentTime + LEAD_S - position, next: 0, until, timer: setInterval(handOver, 100) });
  button.textContent = "Pause";
  handOver();
  (function follow() {
    if (run !== own) return;
    show();
    requestAnimationFrame(follow);
  })();
}

function pause() {
  if (!run) return;
  position = Math.min(heard(), music.seconds);
  clearInterval(run.timer);
  run = null;
  synth.silence();
  button.textContent = "Play";
}

function seek(seconds) {
  const wasPlaying = Boolean(run);
  pause();
  position = Math.min(Math.max(seconds, 0), music.seconds);
  if (wasPlaying) play();
  else show();
}

const toggle = () => (run ? pause() : play());
const fail = (error) => (now.textContent = `It cannot be played: ${error.message}`);

button.addEventListener("click", toggle);
slider.addEventListener("input", () => music && seek(Number(slider.value)));
slider.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction || !music || event.altKey) return;
  event.preventDefault();
  seek(heard() + direction * SKIP_S);
});
canvas.addEventListener("click", ({ offsetX }) => music && seek(roll.secondsAt(offsetX)));
closer.addEventListener("click", () => {
  isClose = !isClose;
  if (music) show();
});
visitor.querySelector("button").addEventListener("click", () => load(player.dataset.piece).catch(fail));
document.addEventListener("click", async ({ target }) => {
  const passage = target.closest("[data-play]")?.dataset;
  if (!passage) return;
  wake();
  if ((await load(passage.play).catch(fail)) !== true) return;
  pause();
  position = Number(passage.start);
  play(Math.min(Number(passage.end), music.seconds));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== " " || button.disabled || event.target.matches("input:not([type=range]), select, button, summary")) return;
  event.preventDefault();
  if (!event.repeat) toggle();
});
addEventListener("pagehide", pause);
new ResizeObserver(() => music && show(true)).observe(canvas);

load(player.dataset.piece).then(() => {
  const { solo } = player.dataset;
  music.parts.forEach(({ key }, part) => solo && mute(part, key !== solo));
  position = Math.min(Number(new URLSearchParams(location.search).get("at")) || 0, music.seconds);
  show(true);
}, fail);
