// Each of the four puzzles is played by hand on its picture.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  audit,
  button,
  choose,
  lumirig,
  movesOn,
  PHONE,
  press,
  serve,
  shows,
  tabTo,
  until,
} from "./support.js";

/** @typedef {import("./support.js").Page} Page */

/** @type {(page: Page, made: number) => Promise<number>} Waits for a move, and gives those to go. */
async function remainingAfter(page, made) {
  const counts = new RegExp(`\\b${made} moves? made, (\\d+) to go`);
  await shows(page, "#headline", counts);
  await shows(page, "#state", "Idle");
  // A job that ends meanwhile redraws the headline, so it is read until it has the counts again.
  const read = async () => (await page.innerText("#headline")).match(counts)?.[1];
  return Number(await until("the headline gave the moves to go", read));
}

/** @type {(page: Page) => Promise<string>} */
async function hint(page) {
  await press(page, "Hint");
  await shows(page, "#advice", "Hint:");
  return page.innerText("#advice");
}

test("Luminations is dealt, played by its hints, guarded, and finished", async (t) => {
  const daemon = await serve(t, "--seed 7 --speed 4");
  const page = await daemon.open();
  await shows(page, "#state", "Idle");
  await audit(page, "fresh");
  await choose(page, "Level of the new game", "2");
  await press(page, "New game");
  await shows(page, "#headline", "Level 2: 0 moves made");
  const toGo = await remainingAfter(page, 0);

  const first = (await hint(page)).match(/raise corner (\d)/)?.[1];
  await audit(page, "luminations");
  await press(page, new RegExp(`^Raise corner ${first}`));
  assert.equal(await remainingAfter(page, 1), toGo - 1);
  const second = (await hint(page)).match(/raise corner (\d)/)?.[1];
  await page.locator("#toy .hinted").click({ force: true });
  assert.equal(await remainingAfter(page, 2), toGo - 2);

  await page.reload();
  assert.equal(await remainingAfter(page, 2), toGo - 2);
  assert.deepEqual(await movesOn(page), [first, second]);

  await press(page, "Solve");
  await shows(page, "#question", "discard the game");
  await audit(page, "question");
  await press(page, "Keep playing");
  await press(page, "Finish it for me");
  await shows(page, "#headline", /Level 2: won in \d+ moves/);
  assert.deepEqual((await movesOn(page)).slice(0, 2), [first, second]);
  /** @type {{kind: string}[]} */
  const jobs = (await daemon.api("jobs")).jobs;
  assert.deepEqual(
    jobs.map(({ kind }) => kind),
    ["solve", "move", "move", "deal"],
  );
});

for (const [device, size] of [
  ["alien-tiles", "3x3"],
  ["lights-on", "5x5"],
]) {
  test(`${device} is played by its hints, and finished move by move`, async (t) => {
    const page = await (await serve(t, `--device ${device} --size ${size} --seed 1`)).open();
    await shows(page, "#state", "Idle");
    await press(page, "New game");
    await shows(page, "#doing", "Dealt");
    const toGo = await remainingAfter(page, 0);

    const [, row = 0, column = 0] = ((await hint(page)).match(/row (\d), column (\d)/) ?? []).map(
      Number,
    );
    await audit(page, `${device}`);
    await tabTo(page, button(page, /^Row 1, column 1:/));
    for (let step = 1; step < row; step += 1) await page.keyboard.press("ArrowDown");
    for (let step = 1; step < column; step += 1) await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Enter");
    assert.equal(await remainingAfter(page, 1), toGo - 1);
    assert.deepEqual(await movesOn(page), [`${row},${column}`]);
    await hint(page);
    await page.locator("#grid g", { has: page.locator(".hinted") }).click();
    assert.equal(await remainingAfter(page, 2), toGo - 2);

    await press(page, "Finish it for me");
    await shows(page, "#headline", `Won in ${toGo} moves`);
    const faces = await page.locator("#grid text").allTextContents();
    assert.deepEqual([...new Set(faces)], [device === "lights-on" ? "✱" : "R"]);
  });
}

test("Saturn's discs are turned over, swapped and moved, and a hint is a move nearer", async (t) => {
  const daemon = await serve(t, "--device saturn --seed 1");
  const page = await daemon.open("", PHONE);
  await shows(page, "#state", "Idle");
  await button(page, "New game").tap();
  await shows(page, "#doing", "Dealt");
  const picks = ["front 3", "front 3", "back 5", "front 2", "back 1", "back 4"];
  for (const [index, disc] of picks.entries()) {
    await button(page, new RegExp(`^${disc}:`))
      .locator("circle")
      .tap({ force: true });
    if (index % 2) await remainingAfter(page, (index + 1) / 2);
  }
  assert.deepEqual((await daemon.api("game")).moves, [
    { reverse: { side: "front", at: 3 } },
    { swap: { front: 2, back: 5 } },
    { move: { side: "back", from: 1, to: 4 } },
  ]);

  const toGo = await remainingAfter(page, 3);
  await hint(page);
  await audit(page, "saturn");
  const hinted = page.locator("#picture g", { has: page.locator(".hinted") });
  await hinted.first().press("Enter");
  await hinted.last().press("Space");
  assert.equal(await remainingAfter(page, 4), toGo - 1);
  await button(page, "Finish it for me").tap();
  await shows(page, "#headline", `Won in ${toGo + 3} moves`);
});

test("a double click is one job, whose moves come slowly enough to follow", async (t) => {
  const daemon = await serve(t, "--device lights-on --seed 1");
  const page = await daemon.open();
  await shows(page, "#state", "Idle");
  await button(page, "Solve").dblclick();
  await shows(page, "#headline", /Won in/);
  const job = await daemon.ended(1);
  assert.equal((await daemon.api("jobs")).jobs.length, 1);
  assert.ok(await page.locator("#question").isHidden());
  const msAMove = (job.ended_at_ms - job.started_at_ms) / job.result.games[0].moves.length;
  assert.ok(msAMove >= 300, `${msAMove} ms a move`);

  await press(page, "New game");
  await remainingAfter(page, 0);
  await press(page, "New game");
  await press(page, "Discard the game");
  await shows(page, "#job-3", "Dealt");
});

test("a rig without motors asks for each move in letters that fill a phone", async (t) => {
  // Nobody is at a simulator that is behind a port, so the request stays up.
  const simulator = await lumirig(t, ["sim", "--seed", "3", "--speed", "2"]);
  const daemon = await serve(t, `--port ${simulator.place} --config rig.toml`, {
    "rig.toml": "stage.motors = false",
  });
  const page = await daemon.open("", PHONE);
  await shows(page, "#corners", "is up");
  await page.locator("#corners button:not(.up)").first().tap();
  await shows(page, "#request", /Turn corner \d/);
  const { corner } = (await daemon.api("status")).rigs[0].asks_for;
  await shows(page, "#request", `Turn corner ${corner} `);
  assert.equal(await page.locator("#way .wanted").textContent(), `${corner}`);
  const size = await page.locator("#request").evaluate((it) => getComputedStyle(it).fontSize);
  assert.ok(Number.parseFloat(size) >= 28, size);
  for (const part of ["#way", "#request", "#stop"]) {
    const box = await page.locator(part).boundingBox();
    assert.ok(box && box.y >= 0 && box.y + box.height <= PHONE.height, `${part} is in sight`);
  }
  await audit(page, "by-hand");

  await button(page, "Check").tap();
  await shows(page, "#question", "The rig is busy");
  await page.locator("#yes").tap();
  await until("the job waits", async () => (await daemon.api("status")).rigs[0].queue.length === 1);
});
