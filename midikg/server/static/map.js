// The map, on a canvas so that a hundred thousand points stay quick.

const COLOURS = ["#4c82d4", "#e4572e", "#1fa187", "#d9a000", "#a469d6", "#e072b0", "#62b6de", "#8aab2e", "#a5714b", "#c2304f", "#5a56c9", "#f09a62"];
const OTHER = "#7d8590";
const UNKNOWN = "#9a9a9a59";
const MARGIN = 14;
const REACH = 14;

const [field, status, tip, legend] = ["field", "status", "tip", "legend"].map((id) => document.getElementById(id));
const canvas = document.querySelector("canvas");
const view = { scale: 1, x: 0, y: 0 };
let points = [];
let chosen = null;
let drag = null;

async function load() {
  const wanted = field.value;
  const response = await fetch(`/map/points?${new URLSearchParams({ field: wanted })}`);
  if (!response.ok) throw new Error(await response.text());
  const rows = await response.json();
  if (wanted !== field.value) return;
  points = rows.map(([piece, x, y, title, source, values]) => (
    { piece, x, y, title, source, values: source === "suggested" ? [] : values }
  ));
  chosen = null;
  colour();
  status.hidden = true;
  draw();
}

// A piece with several values takes the colour of the commonest, and answers to each in the legend.
function colour() {
  const counts = new Map();
  for (const value of points.flatMap((point) => point.values)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const commonest = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, COLOURS.length);
  const groups = [
    ...commonest.map((name, rank) => ({ name, colour: COLOURS[rank], has: (point) => point.values.includes(name) })),
    { name: "Other", colour: OTHER, has: (point) => point.colour === OTHER },
    { name: "Unknown", colour: UNKNOWN, has: (point) => !point.values.length },
  ];
  for (const point of points) {
    const rank = commonest.findIndex((name) => point.values.includes(name));
    point.colour = COLOURS[rank] ?? (point.values.length ? OTHER : UNKNOWN);
  }
  points.sort((a, b) => Math.sign(a.values.length) - Math.sign(b.values.length));
  legend.replaceChildren(...groups.filter((group) => points.some(group.has)).map(legendEntry));
}

function legendEntry(group) {
  const [entry, button, swatch] = ["li", "button", "i"].map((tag) => document.createElement(tag));
  swatch.style.background = group.colour;
  button.dataset.count = points.filter(group.has).length.toLocaleString("en");
  button.append(swatch, group.name);
  button.addEventListener("click", () => {
    chosen = chosen === group ? null : group;
    for (const other of legend.querySelectorAll("button")) other.ariaPressed = Boolean(chosen) && other === button;
    draw();
  });
  entry.append(button);
  return entry;
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  const room = Math.sqrt((width * height * view.scale) / points.length);
  const radius = Math.min(6, Math.max(1.2, room / 5));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineWidth = Math.min(1.5, radius / 2);
  for (const point of points) {
    point.left = view.x + view.scale * (MARGIN + point.x * (width - 2 * MARGIN));
    point.top = view.y + view.scale * (MARGIN + point.y * (height - 2 * MARGIN));
    pen.globalAlpha = !chosen || chosen.has(point) ? 0.9 : 0.08;
    pen.fillStyle = pen.strokeStyle = point.colour;
    pen.beginPath();
    pen.arc(point.left, point.top, radius, 0, 2 * Math.PI);
    if (point.source === "predicted") pen.stroke();
    else pen.fill();
  }
}

function pointAt({ offsetX, offsetY }) {
  let [best, reach] = [null, REACH];
  for (const point of points) {
    const distance = Math.hypot(point.left - offsetX, point.top - offsetY);
    if (distance < reach && (!chosen || chosen.has(point))) [best, reach] = [point, distance];
  }
  return best;
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(200, Math.max(1, view.scale * factor));
  move((view.x - x) * (scale / view.scale - 1), (view.y - y) * (scale / view.scale - 1), scale);
}

function move(right, down, scale = view.scale) {
  view.scale = scale;
  view.x = Math.min(0, Math.max(canvas.clientWidth * (1 - scale), view.x + right));
  view.y = Math.min(0, Math.max(canvas.clientHeight * (1 - scale), view.y + down));
  tip.hidden = true;
  draw();
}

function showTip(point) {
  tip.hidden = !point;
  canvas.style.cursor = point ? "pointer" : "";
  if (!point) return;
  const values = point.values.length ? `\n${point.values.join(", ")} (${point.source})` : "";
  const onLeft = point.left < canvas.clientWidth / 2;
  tip.textContent = point.title + values;
  tip.style.top = `${point.top + 10}px`;
  tip.style.left = onLeft ? `${point.left + 10}px` : "";
  tip.style.right = onLeft ? "" : `${canvas.clientWidth - point.left + 10}px`;
}

canvas.addEventListener("pointerdown", () => (drag = { distance: 0 }));
canvas.addEventListener("pointermove", (event) => {
  if (!drag || !event.buttons) return showTip(pointAt(event));
  drag.distance += Math.hypot(event.movementX, event.movementY);
  move(event.movementX, event.movementY);
});
canvas.addEventListener("pointerleave", () => showTip(null));
canvas.addEventListener("click", (event) => {
  const point = drag?.distance > 4 ? null : pointAt(event);
  if (point) location.href = `/piece/${point.piece}`;
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
});
document.getElementById("closer").addEventListener("click", () => zoom(1.6));
document.getElementById("further").addEventListener("click", () => zoom(1 / 1.6));
new ResizeObserver(draw).observe(canvas);

function reload() {
  load().catch((error) => Object.assign(status, { hidden: false, textContent: error.message }));
}

field.addEventListener("change", () => {
  history.replaceState(null, "", `?${new URLSearchParams({ field: field.value })}`);
  reload();
});
reload();
