// The piano roll: a stretch of a piece on a canvas, with its keys and chords above and its words below.

const GUTTER = 26;
const LANE = 18;
const FEWEST_ROWS = 30;
const DRUM_ROWS = 6;
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const GREY = "#7d8590";

export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export class Roll {
  constructor(canvas, music) {
    Object.assign(this, { canvas, music, start: 0, span: music.seconds || 1 });
    const { pitch, program } = music.notes;
    const [pitches, sounds] = [false, true].map((isDrum) => [...new Set(pitch.filter((_, n) => program[n] < 0 === isDrum))].sort((a, b) => a - b));
    const [low, high] = [pitches[0] ?? 60, pitches.at(-1) ?? 60];
    const margin = Math.max(1, Math.ceil((FEWEST_ROWS - high + low) / 2));
    this.top = high + margin;
    this.pitchRows = high - low + 1 + 2 * margin;
    // A row for each drum sound would crowd out the pitches.
    const lanes = Math.min(sounds.length, DRUM_ROWS);
    this.drumRows = new Map(sounds.map((sound, rank) => [sound, this.pitchRows + lanes - 1 - Math.floor((rank * lanes) / sounds.length)]));
    this.rows = this.pitchRows + lanes;
  }

  left(seconds) {
    return GUTTER + ((seconds - this.start) / this.span) * (this.canvas.clientWidth - GUTTER);
  }

  secondsAt(left) {
    return this.start + ((left - GUTTER) / (this.canvas.clientWidth - GUTTER)) * this.span;
  }

  draw(muted) {
    const { canvas, music: { lanes } } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    const above = [lanes.keys, lanes.chords].filter((lane) => lane?.length);
    const below = [lanes.syllables].filter((lane) => lane?.length);
    const top = above.length * LANE;
    const bottom = height - (below.length + 1) * LANE;
    const row = (bottom - top) / this.rows;
    this.#axes(pen, top, row, width, height);
    pen.beginPath();
    pen.rect(GUTTER, 0, width, height);
    pen.clip();
    this.#notes(pen, top, row, muted);
    pen.font = "12px system-ui, sans-serif";
    pen.fillStyle = getComputedStyle(canvas).color;
    above.forEach((lane, n) => this.#lane(pen, lane, n * LANE, true));
    below.forEach((lane) => this.#lane(pen, lane, bottom, false));
  }

  #axes(pen, top, row, width, height) {
    const rule = (...box) => {
      pen.fillStyle = `${GREY}30`;
      pen.fillRect(...box);
      pen.fillStyle = GREY;
    };
    for (let place = this.top % 12; place < this.pitchRows; place += 12) {
      rule(0, top + (place + 1) * row, width, 1);
      if (place * row > 6) pen.fillText(`C${(this.top - place) / 12 - 1}`, 0, top + (place + 1) * row - 3);
    }
    const step = TICKS.find((tick) => (tick / this.span) * width > 70) ?? this.span;
    for (let second = Math.ceil(this.start / step) * step; this.left(second) < width - 30; second += step) {
      rule(this.left(second), top, 1, height);
      pen.fillText(clock(second), this.left(second) + 4, height - 4);
    }
  }

  #notes(pen, top, row, muted) {
    const { notes: { start, end, pitch, program, part }, parts } = this.music;
    const scale = (this.canvas.clientWidth - GUTTER) / this.span / 1000;
    const [from, to] = [this.start * 1000, (this.start + this.span) * 1000];
    const paths = parts.map(() => new Path2D());
    for (let n = 0; n < start.length && start[n] < to; n++) {
      if (end[n] < from) continue;
      const isDrum = program[n] < 0;
      const place = isDrum ? this.drumRows.get(pitch[n]) : this.top - pitch[n];
      const length = (isDrum ? 50 : end[n] - start[n]) * scale;
      paths[part[n]].rect(GUTTER + (start[n] - from) * scale, top + place * row, Math.max(1, length - 1), Math.max(1.5, row - 0.5));
    }
    // The melody is drawn last, so that nothing hides it.
    const isLead = (n) => /melody|solo/.test(parts[n].role) && !muted.has(n);
    for (const n of [...parts.keys()].sort((a, b) => isLead(a) - isLead(b))) {
      pen.fillStyle = muted.has(n) ? `${GREY}30` : parts[n].colour;
      pen.fill(paths[n]);
    }
  }

  // A lane has a start in seconds and a text for each entry. A text that has no room is left out.
  #lane(pen, lane, top, isRuled) {
    let free = 0;
    lane.forEach(([start, text], n) => {
      const [left, right] = [this.left(start), this.left(lane[n + 1]?.[0] ?? this.music.seconds)];
      if (right <= GUTTER || left > this.canvas.clientWidth || (!isRuled && left < GUTTER)) return;
      const at = isRuled ? Math.max(left, GUTTER) + 4 : Math.max(left, free);
      const { width } = pen.measureText(text);
      if (isRuled ? at + width > right : this.span > 30) return;
      pen.fillText(text, at, top + 13);
      if (isRuled && text) pen.fillRect(left, top + 3, 1, LANE - 5);
      free = at + width;
    });
  }
}
