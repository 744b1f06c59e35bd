// Past jobs are stepped through in their traces.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { audit, button, choose, movesOn, press, serve, shows } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

/**
 * What each lamp looks like with its colour taken away, and the words under it.
 * @param {Page} page
 */
const lampsAndWords = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("#toy .lamp")].map((lamp, corner) => ({
      colour: lamp.classList[1],
      outline: [...lamp.querySelectorAll("path, circle")]
        .map((part) => {
          const { strokeDasharray, stroke } = getComputedStyle(part);
          return `${part.getAttribute("d")} ${strokeDasharray} ${stroke === "none"}`;
        })
        .join(),
      words: document.querySelectorAll("#corners b")[corner]?.textContent ?? "",
    })),
  );

test("a solve is stepped through both ways, and its words always match its picture", async (t) => {
  const daemon = await serve(t, "--seed 7 --speed 4");
  const job = await daemon.run("runs", { level: 3 });
  const moves = job.result.games[0].moves.map(String);
  const page = await daemon.open();
  await press(page, "Open trace, job 1");
  await shows(page, "#replay-title", "Trace of job 1");
  await shows(page, "#headline", `Level 3: won in ${moves.length} moves`);

  /** @type {Map<string, string>} */
  const wordsByOutline = new Map();
  const plots = new Set();
  await press(page, "Previous move");
  for (let made = moves.length - 1; made >= 0; made -= 1) {
    assert.deepEqual(await movesOn(page), moves.slice(0, made));
    if (made) await shows(page, "#corners .up", moves[made - 1]);
    const heights = await page
      .locator("#toy > g")
      .evaluateAll((lamps) => lamps.map((it) => it.getBoundingClientRect().y));
    if (made) assert.equal(`${heights.indexOf(Math.min(...heights)) + 1}`, moves[made - 1]);
    for (const { colour, outline, words } of await lampsAndWords(page)) {
      const told = words
        .replace("steady ", "")
        .replace("dark", "off")
        .replace("changing", "not sure");
      assert.equal(told.replace("flashing ", ""), colour === "unknown" ? "not sure" : colour);
      assert.equal(wordsByOutline.get(outline) ?? told, told, "only colour tells them apart");
      wordsByOutline.set(outline, told);
    }
    plots.add(await page.innerHTML("#plots"));
    if (made === 3) await audit(page, "trace");
    await page.keyboard.press("Enter");
  }
  assert.ok(wordsByOutline.size >= 5, `${[...wordsByOutline.values()]}`);
  assert.equal(plots.size, moves.length);

  await choose(page, "Speed", "16");
  await press(page, "Play");
  await shows(page, "#clock", /^(\S+) of \1 s$/);
  assert.deepEqual(await movesOn(page), moves);
  await press(page, "Play backwards");
  await shows(page, "#clock", /^0\.0 of/);
  assert.deepEqual(await movesOn(page), []);

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  const recorded = readFileSync(join(daemon.home, "daemon/traces", download.suggestedFilename()));
  assert.deepEqual(readFileSync(await download.path()), recorded);
  await press(page, "Back to live");
  await shows(page, "#headline", "won in");
});

test("a board's trace has a position for each move, and plays them at the chosen speed", async (t) => {
  const daemon = await serve(t, "--device alien-tiles --size 3x3 --seed 1");
  const { length } = (await daemon.run("runs")).result.games[0].moves;
  const page = await daemon.open("sim/trace/1");
  await shows(page, "#headline", `Won in ${length} moves`);
  assert.equal(await page.getAttribute("#time", "max"), `${length}`);
  await page.keyboard.press("Home");
  const boards = new Set();
  for (let made = 0; made <= length; made += 1) {
    assert.equal((await movesOn(page)).length, made);
    boards.add(await page.textContent("#grid"));
    await page.keyboard.press("ArrowRight");
  }
  assert.equal(boards.size, length + 1);
  await page.locator("#grid g").first().click();
  assert.equal((await daemon.api("jobs")).jobs.length, 1, "a trace cannot be played on");

  // The page's clock is the test's from here on, so a busy machine makes no difference.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await button(page, "Play").dispatchEvent("click");
  await page.clock.runFor(1000);
  assert.equal((await movesOn(page)).length, 2);
  await choose(page, "Speed", "0.25");
  await page.clock.runFor(2000);
  assert.equal((await movesOn(page)).length, 3);
});

test("the trace of a test that restarts the controller has its true length", async (t) => {
  const daemon = await serve(t, "--seed 1 --speed 2");
  await daemon.run("tilts", { corner: 2 });
  const job = await daemon.run("tests", { tags: ["controller"], filters: ["watchdog"] });
  const { events } = await daemon.api("jobs/2/timeline");
  /** @type {{event: string}[]} */
  const handshakes = events.filter((/** @type {{event: string}} */ it) => it.event === "connected");
  assert.ok(handshakes.length > 1 && job.result.passed > 0, job.summary);
  const page = await daemon.open("sim/trace/2");
  await shows(page, "#clock", /^(\S+) of \1 s$/);
  const seconds = Number.parseFloat(await page.innerText("#clock"));
  const [from, to] = job.result.cases.at(-1).trace_span_us;
  assert.ok(seconds >= (to - from) / 1e6 - 0.1, `${seconds} s`);
  assert.ok(seconds <= (job.ended_at_ms - job.started_at_ms) / 1000 + 0.1, `${seconds} s`);
  await page.keyboard.press("Home");
  await shows(page, "#clock", /^0\.0+ of/);
});
