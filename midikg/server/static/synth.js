// A small General MIDI synthesiser: a timbre for each family of programs, and a drum kit.

// `partials` are the harmonics' strengths. A note rises in `attack` seconds, then falls towards
// `sustain` with the time constant `decay`. A `filter` starts and ends at these multiples of the pitch.
const timbre = (partials, attack, decay, sustain, release, more = {}) => ({ partials, attack, decay, sustain, release, level: 1, ...more });
const falling = (count, slope) => Array.from({ length: count }, (_, n) => (n + 1) ** -slope);
const odd = (count, slope) => falling(count, slope).map((strength, n) => (n % 2 ? strength / 12 : strength));

const PIANO = timbre([1, 0.62, 0.34, 0.26, 0.17, 0.12, 0.04, 0.06, 0.04, 0.03, 0.02, 0.01], 0.003, 0.75, 0, 0.07, { filter: [14, 2.5], level: 1.5 });
const BELL = timbre([1, 0, 0, 0.35, 0, 0, 0, 0, 0, 0.12], 0.002, 0.35, 0, 0.2, { filter: [16, 2], level: 1.4 });
const ORGAN = timbre([1, 0.7, 0.45, 0.4, 0, 0.2, 0, 0.2], 0.015, 1, 1, 0.04, { level: 0.7 });
const PLUCK = timbre([1, 0.75, 0.5, 0.28, 0.06, 0.14, 0.12, 0.08, 0.04, 0.02], 0.002, 0.5, 0, 0.06, { filter: [12, 1.8], level: 1.4 });
const BASS = timbre([1, 0.6, 0.3, 0.16, 0.08, 0.05, 0.03], 0.005, 0.6, 0.25, 0.04, { filter: [12, 4], level: 1.5 });
const BOWED = timbre(falling(24, 1.15), 0.05, 0.4, 0.85, 0.09, { filter: [6, 8], vibrato: 12, level: 0.95 });
const ENSEMBLE = timbre(falling(24, 1.2), 0.09, 1, 1, 0.18, { filter: [4, 6], chorus: 8, level: 0.55 });
const BRASS = timbre(falling(20, 0.8), 0.025, 0.12, 0.75, 0.05, { filter: [2, 6] });
const REED = timbre([1, 0.9, 0.75, 0.4, 0.35, 0.2, 0.12, 0.08, 0.05], 0.025, 0.3, 0.8, 0.05, { vibrato: 7 });
const PIPE = timbre([1, 0.28, 0.12, 0.04, 0.02], 0.04, 0.3, 0.9, 0.06, { vibrato: 10, level: 0.8 });
const LEAD = timbre(falling(20, 1), 0.006, 0.3, 0.8, 0.04, { filter: [12, 7], level: 0.8 });
const PAD = timbre(falling(12, 1.5), 0.2, 1, 1, 0.3, { chorus: 10, level: 0.5 });
const THUD = timbre([1, 0.3, 0.15], 0.002, 0.16, 0, 0.15, { filter: [8, 1.5], level: 1.6 });
const EFFECT = timbre([1], 0.05, 0.2, 0, 0.1, { level: 0.1 });
const FAMILIES = [PIANO, BELL, ORGAN, PLUCK, BASS, BOWED, ENSEMBLE, BRASS, REED, PIPE, LEAD, PAD, PAD, PLUCK, THUD, EFFECT];

const ELECTRIC_PIANO = timbre([1, 0.25, 0.08, 0.03, 0, 0, 0.05], 0.003, 0.9, 0, 0.08, { filter: [10, 2], level: 1.2 });
const HARPSICHORD = timbre(falling(28, 0.7), 0.001, 0.55, 0, 0.04, { filter: [24, 8], level: 1.3 });
const DRIVEN = timbre(falling(24, 0.7), 0.004, 1.2, 0.5, 0.04, { filter: [14, 9], level: 0.8 });
const VOICES = timbre([1, 0.55, 0.4, 0.12, 0.04, 0.03, 0.04], 0.1, 1, 1, 0.18, { chorus: 7, level: 0.5 });
const CLARINET = timbre(odd(13, 1), 0.03, 0.3, 0.9, 0.05, { level: 0.75 });
// The programs that sound unlike the rest of their family.
const PROGRAMS = {
  4: ELECTRIC_PIANO, 5: ELECTRIC_PIANO, 6: HARPSICHORD, 7: HARPSICHORD, 21: REED, 22: REED, 23: REED,
  28: THUD, 29: DRIVEN, 30: DRIVEN, 45: THUD, 46: PLUCK, 47: THUD, 52: VOICES, 53: VOICES, 54: VOICES,
  71: CLARINET, 80: CLARINET, 108: BELL, 109: REED, 110: BOWED, 111: REED, 112: BELL, 114: BELL, 119: EFFECT,
};

// A drum is a `tone` that falls between two frequencies, and a `noise` through a filter. Each has a decay and a level.
const tom = (hertz, decay = 0.11) => ({ tone: [hertz * 1.5, hertz, decay, 1.3] });
const block = (hertz, decay = 0.02) => ({ tone: [hertz, hertz, decay, 0.7] });
const cymbal = (hertz, decay, level) => ({ noise: ["highpass", hertz, decay, level] });
const KICK = { tone: [150, 48, 0.08, 2.4] };
const SNARE = { tone: [240, 175, 0.04, 0.9], noise: ["highpass", 1500, 0.055, 0.9] };
const CRASH = cymbal(4000, 0.4, 0.5);
const RIDE = cymbal(7000, 0.22, 0.28);
const SHAKER = { noise: ["bandpass", 7000, 0.03, 0.5] };
const DRUMS = {
  35: KICK, 36: KICK, 37: block(1100, 0.012), 38: SNARE, 39: { noise: ["bandpass", 1400, 0.05, 1.8] }, 40: SNARE,
  41: tom(75), 42: cymbal(7500, 0.018, 0.45), 43: tom(90), 44: cymbal(6500, 0.022, 0.35), 45: tom(110), 46: cymbal(7000, 0.13, 0.4),
  47: tom(130), 48: tom(155), 49: CRASH, 50: tom(185), 51: RIDE, 52: CRASH, 53: { ...RIDE, ...block(2400, 0.1) }, 55: CRASH,
  56: block(620, 0.06), 57: CRASH, 59: RIDE, 60: tom(380, 0.04), 61: tom(280, 0.05), 62: tom(310, 0.025), 63: tom(270, 0.06),
  64: tom(190, 0.07), 65: tom(340, 0.07), 66: tom(240, 0.08), 67: block(900, 0.06), 68: block(660, 0.06), 75: block(2300),
  76: block(950), 77: block(700), 80: block(4200, 0.03), 81: block(4200, 0.25),
};

const MOST_VOICES = 96;
const VOICE_LEVEL = 0.28;
// After so many time constants, nothing more is heard.
const FADES = 6;

function noiseOf(context, seconds, envelope) {
  const buffer = context.createBuffer(2, seconds * context.sampleRate, context.sampleRate);
  for (const channel of [0, 1]) {
    const samples = buffer.getChannelData(channel);
    samples.forEach((_, n) => (samples[n] = (2 * Math.random() - 1) * envelope(n / samples.length)));
  }
  return buffer;
}

export class Synth {
  constructor(context) {
    this.context = context;
    this.waves = new Map();
    this.noise = noiseOf(context, 1, () => 1);
    this.output = new DynamicsCompressorNode(context, { threshold: -14, knee: 12, ratio: 10, attack: 0.002 });
    this.output.connect(new GainNode(context, { gain: 0.8 })).connect(context.destination);
    this.room = new ConvolverNode(context, { buffer: noiseOf(context, 1.2, (share) => (1 - share) ** 4) });
    this.room.connect(new BiquadFilterNode(context, { frequency: 4000 })).connect(new GainNode(context, { gain: 0.35 })).connect(this.output);
    this.parts = new Map();
    this.voices = new Map();
    this.muted = new Set();
  }

  mute(part, isMuted) {
    this.muted[isMuted ? "add" : "delete"](part);
    this.parts.get(part)?.level.gain.setTargetAtTime(isMuted ? 0 : 1, this.context.currentTime, 0.01);
  }

  // Ends what sounds, and what is yet to.
  silence() {
    const now = this.context.currentTime;
    for (const { level } of this.parts.values()) level.gain.setTargetAtTime(0, now, 0.01);
    for (const source of this.voices.keys()) source.stop(now + 0.06);
    this.parts.clear();
    this.voices.clear();
  }

  // Times are the context's, in seconds. `gain` is from 0 to 1, `pan` from 0 to 127, and the program of drums is -1.
  play({ start, end, pitch, gain, pan, program, part }) {
    for (const [source, until] of this.voices.size >= MOST_VOICES ? this.voices : []) if (until < start) this.voices.delete(source);
    if (this.voices.size >= MOST_VOICES) return;
    const { place } = this.#part(part);
    place.pan.setValueAtTime((pan - 64) / 90, start);
    if (program < 0) this.#drum(DRUMS[pitch] ?? SHAKER, start, gain * VOICE_LEVEL, place);
    else this.#note(PROGRAMS[program] ?? FAMILIES[program >> 3], start, end, pitch, gain * VOICE_LEVEL, place);
  }

  #part(part) {
    if (!this.parts.has(part)) {
      const [place, level] = [new StereoPannerNode(this.context), new GainNode(this.context, { gain: this.muted.has(part) ? 0 : 1 })];
      place.connect(level).connect(this.output);
      level.connect(this.room);
      this.parts.set(part, { place, level });
    }
    return this.parts.get(part);
  }

  #sound(source, start, stop) {
    source.start(start);
    source.stop(stop);
    this.voices.set(source, stop);
    return source;
  }

  #note(sound, start, end, pitch, gain, place) {
    const { context } = this;
    const frequency = Math.min(440 * 2 ** ((pitch - 69) / 12), context.sampleRate / 2);
    // Low strings ring longer than high ones.
    const decay = sound.decay * (sound.sustain ? 1 : 2 ** ((60 - pitch) / 30));
    const peak = gain * sound.level;
    const risen = start + Math.min(sound.attack, Math.max(0.003, (end - start) / 2));
    const release = Math.max(end, risen + 0.02);
    const stop = Math.min(release + FADES * sound.release, sound.sustain ? Infinity : risen + FADES * decay);
    let inlet = new GainNode(context, { gain: 0 });
    inlet.gain.setValueAtTime(0, start).linearRampToValueAtTime(peak, risen);
    inlet.gain.setTargetAtTime(peak * sound.sustain, risen, decay).setTargetAtTime(0, release, sound.release);
    inlet.connect(place);
    if (sound.filter) {
      const [from, to] = sound.filter.map((multiple) => Math.min(Math.max(frequency, 130) * multiple, context.sampleRate / 2.2));
      const filter = new BiquadFilterNode(context, { frequency: from, Q: -2 });
      // A filter that is tuned anew for every sample costs several times as much.
      if ("automationRate" in filter.frequency) filter.frequency.automationRate = "k-rate";
      filter.frequency.setValueAtTime(from, start).setTargetAtTime(to, start, from < to ? sound.attack : decay);
      filter.connect(inlet);
      inlet = filter;
    }
    if (!this.waves.has(sound)) this.waves.set(sound, new PeriodicWave(context, { imag: [0, ...sound.partials] }));
    for (const detune of sound.chorus ? [-sound.chorus, sound.chorus] : [0]) {
      const oscillator = new OscillatorNode(context, { periodicWave: this.waves.get(sound), frequency, detune });
      this.#sound(oscillator, start, stop).connect(inlet);
      if (sound.vibrato && end - start > 0.4) {
        const depth = new GainNode(context, { gain: 0 });
        depth.gain.setTargetAtTime(sound.vibrato, start + 0.2, 0.2);
        this.#sound(new OscillatorNode(context, { frequency: 5.4 }), start, stop).connect(depth).connect(oscillator.detune);
      }
    }
  }

  #drum({ tone, noise }, start, gain, place) {
    const { context } = this;
    const strike = (source, decay, level) => {
      const envelope = new GainNode(context, { gain: 0 });
      envelope.gain.setValueAtTime(gain * level, start).setTargetAtTime(0, start, decay);
      envelope.connect(place);
      this.#sound(source, start, start + FADES * decay);
      return envelope;
    };
    if (tone) {
      const [from, to, decay, level] = tone;
      const oscillator = new OscillatorNode(context, { frequency: from });
      oscillator.frequency.setValueAtTime(from, start).setTargetAtTime(to, start, 0.025);
      oscillator.connect(strike(oscillator, decay, level));
    }
    if (noise) {
      const [type, frequency, decay, level] = noise;
      const hiss = new AudioBufferSourceNode(context, { buffer: this.noise, loop: true });
      hiss.connect(new BiquadFilterNode(context, { type, frequency })).connect(strike(hiss, decay, level));
    }
  }
}
