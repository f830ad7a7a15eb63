// The map, on a canvas so that a hundred thousand points stay quick. The address holds the view.

import { ask, counted, make } from "./dom.js";

const COLOURS = ["#4c82d4", "#e4572e", "#1fa187", "#d9a000", "#a469d6", "#e072b0", "#62b6de", "#8aab2e", "#a5714b", "#c2304f", "#5a56c9", "#f09a62"];
const UNKNOWN = "#9a9a9a59";
const GRID = 10_000;
const MARGIN = 14;
const REACH = 14;
// Points that are closer than this many pixels hide each other.
const OVERLAP = 5;
const MOST_NAMED = 60;
const MOST_IN_LEGEND = 300;

const [field, status, tip, legend, find, here] = ["field", "status", "tip", "legend", "find", "here"].map((id) => document.getElementById(id));
const canvas = document.querySelector("canvas");
const asked = new URLSearchParams(location.search);
// `x` and `y` are the middle of the view, as shares of the whole map.
const view = { scale: Number(asked.get("zoom")) || 1, x: Number(asked.get("x") ?? 0.5) || 0.5, y: Number(asked.get("y") ?? 0.5) || 0.5 };
let chosen = asked.get("value");
let points = { x: [], y: [] };
let groups = [];
let guessed = new Set();
let [drag, tipped, noting] = [];

const json = async (path, parameters) => (await ask(`/map/${path}?${new URLSearchParams(parameters)}`)).json();
const namesOf = (rows) => json("names", [["stamp", points.stamp], ...rows.slice(0, MOST_NAMED).map((row) => ["row", row])]);
const fail = (error) => Object.assign(status, { hidden: false, textContent: error.message });
// Past the twelfth, each hue lies as far as it can from those before it.
const colourOf = (rank) => COLOURS[rank] ?? `hsl(${(rank * 137.5) % 360} 55% ${42 + (rank % 3) * 10}%)`;
const place = (share, middle, size) => size / 2 + (share - middle) * view.scale * (size - 2 * MARGIN);
const leftOf = (row, width) => place(points.x[row] / GRID, view.x, width);
const topOf = (row, height) => place(points.y[row] / GRID, view.y, height);

function keepView() {
  noting = clearTimeout(noting);
  const kept = { field: field.value, ...(chosen !== null && { value: chosen }), zoom: view.scale.toFixed(2), x: view.x.toFixed(4), y: view.y.toFixed(4) };
  history.replaceState(null, "", `?${new URLSearchParams(kept)}`);
}

async function loadPoints() {
  const isFirst = !points.stamp;
  points = await json("points");
  Object.assign(status, { hidden: points.final, textContent: "A first sketch. The full map will follow in a moment." });
  if (isFirst) await loadColours();
  else if (points.final) draw();
  if (!points.final) setTimeout(() => loadPoints().catch(fail), 1000);
}

async function loadColours() {
  const wanted = field.value;
  const found = await json("colours", { stamp: points.stamp, field: wanted });
  if (wanted !== field.value) return;
  const known = new Set(found.values.flatMap(([, rows]) => rows));
  groups = found.values.map(([name, rows], rank) => ({ name, label: name, rows, colour: colourOf(rank) }));
  groups.push({ name: "", label: "Unknown", rows: [...points.x.keys()].filter((row) => !known.has(row)), colour: UNKNOWN });
  guessed = new Set(found.guessed);
  if (!groups.some(({ name }) => name === chosen)) chosen = null;
  showLegend();
  draw();
}

function showLegend() {
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const fitting = groups.filter(({ label, rows }) => rows.length && folded(label).includes(folded(find.value)));
  const shown = fitting.filter(({ name }, rank) => rank < MOST_IN_LEGEND || !name || name === chosen);
  const rest = fitting.length > shown.length ? [make("li", { className: "faint" }, `${counted(fitting.length - shown.length, "other")}: type to find one`)] : [];
  legend.replaceChildren(...shown.map(legendEntry), ...rest);
}

function legendEntry({ name, label, rows, colour }) {
  const swatch = make("i");
  swatch.style.background = colour;
  const button = make("button", { ariaPressed: name === chosen }, swatch, label);
  button.dataset.count = rows.length.toLocaleString("en");
  button.addEventListener("click", () => {
    chosen = chosen === name ? null : name;
    for (const other of legend.querySelectorAll("button")) other.ariaPressed = chosen !== null && other === button;
    keepView();
    draw();
  });
  return make("li", {}, button);
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  const radius = Math.min(6, Math.max(1.2, Math.sqrt((width * height * view.scale) / points.x.length) / 5));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineWidth = Math.min(1.5, radius / 2);
  // A piece with several values ends up with the colour of the chosen one, or else of the commonest.
  for (const { name, rows, colour } of groups.toReversed().sort((a, b) => (a.name === chosen) - (b.name === chosen))) {
    pen.globalAlpha = chosen === null || chosen === name ? 0.9 : 0.08;
    pen.fillStyle = pen.strokeStyle = colour;
    for (const row of rows) {
      pen.beginPath();
      pen.arc(leftOf(row, width), topOf(row, height), radius, 0, 2 * Math.PI);
      if (guessed.has(row)) pen.stroke();
      else pen.fill();
    }
  }
}

// Returns the point nearest to a place, and all that lie under it.
function rowsAt(left, top, reach = REACH) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const rows = groups.find(({ name }) => name === chosen)?.rows ?? [...points.x.keys()];
  const distance = (row, x, y) => Math.hypot(leftOf(row, width) - x, topOf(row, height) - y);
  const nearest = rows.reduce((best, row) => (distance(row, left, top) < distance(best, left, top) ? row : best), rows[0]);
  if (!(distance(nearest, left, top) < reach)) return [];
  return rows.filter((row) => distance(row, leftOf(nearest, width), topOf(nearest, height)) < OVERLAP);
}

async function open(rows, isListed = rows.length > 1) {
  if (!rows.length) return;
  keepView();
  const names = await namesOf(rows);
  if (!isListed) return location.assign(`/piece/${names[0][0]}`);
  here.hidden = false;
  here.querySelector("h2").textContent = `${counted(rows.length, "piece")} here${rows.length > MOST_NAMED ? "; zoom in for the rest" : ""}`;
  here.querySelector("ul").replaceChildren(...names.map(([piece, title]) => make("li", {}, make("a", { href: `/piece/${piece}` }, title))));
  here.querySelector("a").focus();
}

async function showTip(rows, left, top) {
  canvas.style.cursor = rows.length ? "pointer" : "";
  if (rows[0] === tipped) return;
  [tipped, tip.hidden] = [rows[0], true];
  await new Promise((resolve) => setTimeout(resolve, 60));
  if (!rows.length || rows[0] !== tipped) return;
  const [[, title]] = await namesOf(rows.slice(0, 1));
  const values = groups.filter((group) => group.name && group.rows.includes(rows[0])).map(({ name }) => name).join(", ");
  const onLeft = left < canvas.clientWidth / 2;
  tip.textContent = [title, values, rows.length > 1 && `and ${counted(rows.length - 1, "other")}`].filter(Boolean).join("\n");
  Object.assign(tip.style, { top: `${top + 10}px`, left: onLeft ? `${left + 10}px` : "", right: onLeft ? "" : `${canvas.clientWidth - left + 10}px` });
  tip.hidden = rows[0] !== tipped;
}

// Moves the view by pixels, and then zooms it.
function move(right, down, factor = 1) {
  const within = (middle, by, size) => Math.min(1, Math.max(0, middle + by / view.scale / (size - 2 * MARGIN)));
  Object.assign(view, { x: within(view.x, right, canvas.clientWidth), y: within(view.y, down, canvas.clientHeight) });
  view.scale = Math.min(200, Math.max(1, view.scale * factor));
  if (view.scale === 1) Object.assign(view, { x: 0.5, y: 0.5 });
  showTip([]);
  noting ||= setTimeout(keepView, 350);
  draw();
}

const KEYS = {
  ArrowLeft: () => move(-40, 0),
  ArrowRight: () => move(40, 0),
  ArrowUp: () => move(0, -40),
  ArrowDown: () => move(0, 40),
  "+": () => move(0, 0, 1.6),
  "-": () => move(0, 0, 1 / 1.6),
  Enter: () => open(rowsAt(canvas.clientWidth / 2, canvas.clientHeight / 2, Infinity), true).catch(fail),
};

canvas.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
canvas.addEventListener("pointerdown", () => (drag = { distance: 0 }));
canvas.addEventListener("pointermove", ({ buttons, movementX, movementY, offsetX, offsetY }) => {
  if (!drag || !buttons) return showTip(rowsAt(offsetX, offsetY), offsetX, offsetY).catch(fail);
  drag.distance += Math.hypot(movementX, movementY);
  move(-movementX, -movementY);
});
canvas.addEventListener("pointerleave", () => showTip([]));
canvas.addEventListener("click", ({ offsetX, offsetY }) => drag?.distance > 4 || open(rowsAt(offsetX, offsetY)).catch(fail));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const factor = Math.min(200 / view.scale, Math.exp(-event.deltaY / 400));
  const share = 1 - 1 / factor;
  move((event.offsetX - canvas.clientWidth / 2) * share, (event.offsetY - canvas.clientHeight / 2) * share, factor);
});
document.getElementById("closer").addEventListener("click", KEYS["+"]);
document.getElementById("further").addEventListener("click", KEYS["-"]);
find.addEventListener("input", showLegend);
field.addEventListener("change", () => {
  chosen = null;
  keepView();
  loadColours().catch(fail);
});
new ResizeObserver(draw).observe(canvas);

if ([...field.options].some(({ value }) => value === asked.get("field"))) field.value = asked.get("field");
loadPoints().catch(fail);
