import re

import pytest

from tests.server.serving import wait_until

expect = pytest.importorskip("playwright.sync_api").expect

# Keeps the loudest sample that has gone to the speakers since `loudest` was last set to 0.
EAVESDROP = """
const { connect } = AudioNode.prototype;
window.loudest = 0;
AudioNode.prototype.connect = function (to, ...rest) {
  if (to instanceof AudioDestinationNode) {
    const ear = new AnalyserNode(to.context), samples = new Float32Array(2048);
    connect.call(this, ear);
    setInterval(() => {
      ear.getFloatTimeDomainData(samples);
      window.level = Math.max(...samples);
      window.loudest = Math.max(window.loudest, window.level);
    }, 20);
  }
  return connect.call(this, to, ...rest);
};
"""
# Returns the peak of each note, and how much of its power lies at the fundamental or its octave.
RENDER = """async (notes) => {
  const { Synth } = await import("/static/synth.js");
  const rate = 32000, context = new OfflineAudioContext(1, rate * notes.length, rate);
  const synth = new Synth(context);
  synth.room.disconnect();
  notes.forEach(([program, pitch], n) => {
    synth.play({ start: n, end: n + 0.3, pitch, gain: 0.5, pan: 64, program, part: 0 });
  });
  const all = (await context.startRendering()).getChannelData(0);
  return notes.map((_, n) => {
    const samples = all.slice(n * rate, (n + 0.25) * rate);
    const at = (hertz) => Math.hypot(...[Math.sin, Math.cos].map((wave) =>
      samples.reduce((sum, x, t) => sum + x * wave(2 * Math.PI * hertz * t / rate), 0)));
    return [Math.max(...samples.map(Math.abs)), at(440) / Math.max(at(415.3), at(466.2))];
  });
}"""


def test_a_piece_sounds_with_a_cursor_that_can_be_moved_and_parts_that_mute(page, server, piece):
    page.add_init_script(EAVESDROP)
    page.goto(f"{server.url}/piece/{piece('chant0.mid')}")
    expect(page.locator(".play")).to_be_enabled()
    page.locator(".roll canvas").click()
    expect(page.locator(".clock")).to_have_text(re.compile("0:1[56] / 0:32"))
    page.keyboard.press("Space")
    expect(page.locator(".clock")).to_contain_text("0:17")
    assert page.evaluate("loudest") > 0.05
    before = page.locator(".cursor").bounding_box()["x"]
    for part in page.locator(".mutes button").all():
        part.click()
    wait_until(lambda: page.evaluate("level") < 0.001)
    expect(page.locator(".play")).to_have_text("Pause")
    assert page.locator(".cursor").bounding_box()["x"] != before
    page.locator(".play").click()
    page.get_by_label("Position").press("Home")
    page.get_by_label("Position").press("ArrowRight")
    expect(page.locator(".clock")).to_contain_text("0:05 /")


def test_the_key_and_the_chords_follow_the_cursor_from_a_search_by_chords(page, server):
    page.goto(server.url + "/?by=chords&q=i+iv+V+i")
    page.get_by_role("link", name="minor waltz").click()
    expect(page.locator(".now")).to_have_text("A minor · Am")
    page.get_by_label("Position").fill("4")
    expect(page.locator(".now")).to_have_text("A minor · E7")


def test_a_line_of_lyrics_is_found_and_shown_as_it_is_sung(page, server):
    page.goto(server.url + "/?by=lyrics&q=drifting+away")
    page.locator(".pieces a").click()
    expect(page.locator(".now")).to_contain_text("Drifting away")
    expect(page.locator("#lyrics")).to_contain_text("Paper lanterns")


def test_every_family_and_drum_is_heard_in_tune_and_without_clipping(page, server):
    page.goto(server.url + "/versions")
    families = page.evaluate(RENDER, [(program, 69) for program in range(0, 120, 8)])
    drums = page.evaluate(RENDER, [(-1, sound) for sound in (36, 38, 42, 45, 49, 56, 70)])
    assert all(0.02 < peak < 1 for peak, _ in families + drums)
    assert all(tuning > 3 for _, tuning in families)
