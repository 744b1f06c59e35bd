// The page shows what the daemon knows, whenever it was opened and whatever has gone wrong.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { audit, button, choose, lumirig, movesOn, press, serve, shows, until } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

/**
 * All that the page says, and its pictures. The plots and the toy's pose are left out unless asked
 * for, because they change with every reading.
 * @param {Page} page
 */
const contents = (page, withPlots = false) =>
  page.evaluate((withPlots) => {
    const parts = `#state, aside, #stale, #corners, #toy .lamp, #grid, #game, #doing, #serial,
      #results, #jobs${withPlots ? ", #plots, #toy" : ""}`;
    return [...document.querySelectorAll(parts)].map((it) => it.innerHTML);
  }, withPlots);

/**
 * Waits until two pages show the same, and returns that.
 * @type {(early: Page, late: Page, withPlots?: boolean) => Promise<string>}
 */
async function agree(early, late, withPlots) {
  /** @type {string[][]} */
  let seen = [];
  const look = async () => {
    seen = await Promise.all([contents(early, withPlots), contents(late, withPlots)]);
    return isDeepStrictEqual(seen[0], seen[1]);
  };
  await until("the pages agree", look).catch(() => assert.deepEqual(seen[1], seen[0]));
  return `${seen[0]}`;
}

test("a page that is reloaded or switched to in mid-game agrees with one that saw it all", async (t) => {
  const rigs = `rig = [
    { name = "toy", seed = 7, speed = 1.5, faults = ["hand@8", "flip-bytes=0.0002"] },
    { name = "tiles", device = "alien-tiles", seed = 1, faults = ["lost-press=0.1"] },
  ]`;
  const daemon = await serve(t, "--rigs rigs.toml", { "rigs.toml": rigs });
  const [early, late] = [await daemon.open("toy"), await daemon.open("tiles")];
  const midGame = /(Level \d: )?([3-9]|\d\d) moves made/;

  /**
   * A game that ends before the pages could be compared shows nothing, so another is played then.
   * @type {(rig: string, arrive: () => Promise<unknown>) => Promise<void>}
   */
  const compare = async (rig, arrive) => {
    await until("a game is caught in the middle", async () => {
      /** @type {{name: string, job: number | null}[]} */
      const statuses = (await daemon.api("status")).rigs;
      const running = statuses.find(({ name }) => name === rig)?.job;
      const id = running ?? (await daemon.api("runs", { rig, slowly: true })).id;
      const before = (await early.innerText("#headline")).match(midGame);
      if (!before) return false;
      await arrive();
      const after = await agree(early, late);
      const isSameJob = (await daemon.api(`jobs/${id}`)).state === "running";
      return isSameJob && running && after.match(midGame)?.[1] === before[1] && midGame.test(after);
    });
  };
  /** @type {(rig: string, other: string) => Promise<void>} */
  const switchBack = async (rig, other) => {
    await choose(late, "Rig", other);
    await choose(late, "Rig", rig);
  };
  await compare("toy", () => switchBack("toy", "tiles"));
  await compare("toy", () => late.reload());
  await choose(early, "Rig", "tiles");
  await shows(early, "#device-title", "Alien Tiles");
  await compare("tiles", () => switchBack("tiles", "toy"));

  await daemon.api("stop", { rig: "toy" });
  for (const page of [early, late]) await choose(page, "Rig", "toy");
  await shows(early, "#state", "Halted");
  await agree(early, late);
  await late.reload();
  await agree(early, late, true);
});

test("a page that is opened during a test run has the cases that have ended", async (t) => {
  const daemon = await serve(t, "--seed 1 --speed 4 --config rig.toml", {
    "rig.toml": "toy.power_switch = false",
  });
  const early = await daemon.open();
  const text = `case = [
    { name = "answers", check = "unknown-command" },
    { name = "waits", level = 1, steps = [{ play = [2, 3] }] },
  ]`;
  await shows(early, "#state", "Idle");
  await daemon.api("tests", { suites: [{ file: "own.toml", text }] });
  await shows(early, "#request", "Switch the toy off and on again");
  const shown = await agree(early, await daemon.open());
  assert.match(shown, /Case 2 of 2: own: waits.*✓ passed.*answers/s);
  await audit(early, "switch-the-toy");

  await press(early, "Cancel, the job in hand");
  await shows(early, "#verdict", /cancelled Cancelled after 1 passed/);
  await shows(early, "#cases li", /cancelled.*waits/);
  assert.doesNotMatch(await early.innerText("main"), /error/i);
});

test("the moves that are listed after a hand on the cradle are those that the toy counted", async (t) => {
  // On a busy machine the hand can come before the game has begun.
  const [daemon, truth] = await until("a hand disturbs a game", async () => {
    const simulator = await lumirig(
      t,
      "sim --seed 7 --speed 3 --fault hand@8 --truth truth".split(" "),
    );
    const daemon = await serve(t, `--port ${simulator.place}`);
    const { games } = (await daemon.run("runs", { level: 1 })).result;
    const truth = readFileSync(join(simulator.home, "truth"), "utf8");
    if (games.length === 1 && games[0].surprises > 0) return /** @type {const} */ ([daemon, truth]);
    await daemon.kill();
    await simulator.kill();
    return false;
  });
  const counted = truth
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));
  const page = await daemon.open();
  await shows(page, "#headline", `Level 1: won in ${counted.length} moves`);
  assert.deepEqual(
    await movesOn(page),
    counted.map(({ state }) => state[0]),
  );
});

test("a rig that is lost has stale lights, and so has a daemon", async (t) => {
  const simulator = await lumirig(t, ["sim", "--seed", "3", "--speed", "3"]);
  const daemon = await serve(t, `--port ${simulator.place}`);
  const page = await daemon.open();
  await daemon.run("games");
  await shows(page, "#state", "Idle");
  await page.locator("#stale").waitFor({ state: "hidden" });

  // A simulator that ended would give up its port, which another program could then get.
  simulator.freeze();
  await shows(page, "#state", "Offline");
  await shows(page, "#stale", "Stale: the rig is out of reach");
  assert.match(await page.innerText("#corners"), /steady|flashing/);
  await audit(page, "lost");

  await daemon.kill();
  await shows(page, "#state", "No daemon");
  await shows(page, "#stale", "Stale: the daemon is out of reach");
});

test("a sensor that fails puts the rig in trouble, and its lights are stale", async (t) => {
  const page = await (await serve(t, "--seed 1 --speed 2 --fault dead-sensor=2@1")).open();
  await shows(page, "#fault", "Corner 2 cannot be read");
  await shows(page, "#state", "In trouble");
  await shows(page, "#stale", "Stale: corner 2 cannot be read");
});

test("after the stop button the page says what happened, and its advice works", async (t) => {
  const daemon = await serve(t, "--seed 1 --speed 4 --fault stop-button@1+1");
  const page = await daemon.open();
  await shows(page, "#state", "Halted");
  await shows(page, "#fault", /stop button is pressed.*released, start a job.*go-ahead/);
  await audit(page, "halted");
  await press(page, "New game");
  await shows(page, "#request", "Keep hands clear");
  await press(page, "Go ahead");
  await shows(page, "#headline", "Level 1: 0 moves made");
  await shows(page, "#state", "Idle");
  assert.ok(await page.locator("#fault").isHidden());

  await page.keyboard.press("Escape");
  await shows(page, "#fault", /halted by an emergency stop. To go on/);
  assert.ok(await button(page, /Stop/).isVisible());
});
