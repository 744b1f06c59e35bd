// Tests, calibrations and recordings are started from the page, and their results are read there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { audit, choose, press, serve, shows, tabTo, until, upload } from "./support.js";

/** @type {(name: string, text: string) => {name: string, mimeType: string, buffer: Buffer}} */
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
/** @param {string} name As `firmware/build --faulty` makes it. */
const image = (name) =>
  fileURLToPath(new URL(`../../target/firmware/${name}.uf2`, import.meta.url));

test("cases are chosen by suite, tag and name, and a solve takes the place of their results", async (t) => {
  const daemon = await serve(t, "--seed 7 --speed 4");
  const page = await daemon.open();
  await shows(page, "#state", "Idle");
  await press(page, "Test…");
  const listed = () => page.locator("#chosen li").allTextContents();
  /** @param {(row: string) => boolean} fits */
  const narrowed = (fits) =>
    until("the list narrows", async () => {
      const rows = await listed();
      return rows.length > 0 && rows.every(fits) && rows;
    });
  const all = await narrowed(() => true);
  await audit(page, "chooser");
  await choose(page, "Tag", "controller");
  const tagged = await narrowed((row) => row.includes("controller"));
  assert.deepEqual(
    tagged,
    all.filter((row) => tagged.includes(row)),
  );
  assert.ok(tagged.length < all.length);
  await press(page, "Clear");
  await choose(page, "Suite", "link");
  await narrowed((row) => row.startsWith("link: "));
  await tabTo(page, page.getByLabel("Name contains"));
  await page.keyboard.type("command");
  const chosen = await narrowed((row) => /^link: .*command/.test(row));

  await press(page, /^Run \d+ cases?$/);
  await shows(page, "#verdict", `${chosen.length} passed`);
  assert.equal(await page.locator("#cases > li").count(), chosen.length);

  await press(page, "Solve");
  await shows(page, "#results", /Job 2: Solve level 1.*Won in/s);
  assert.equal(await page.locator("#cases").count(), 0);
  await press(page, "Results, job 1");
  await shows(page, "#cases", "command");
});

test("a faulty image fails with a diagnosis and a shortest cause, which leads into the trace", async (t) => {
  const daemon = await serve(t, "--seed 1 --speed 6");
  const page = await daemon.open();
  await shows(page, "#state", "Idle");
  await press(page, "Test…");
  await upload(page, "Your own suites", file("own.toml", "case = 3"));
  await shows(page, "#suite-problem", /own\.toml/i);
  const name = "<b>bold</b> & co";
  const suite = `[[case]]\nname = "${name}"\nlevel = 2\nwalk = { seconds = 100 }`;
  await upload(page, "Your own suites", file("own.toml", suite));
  await upload(page, "Toy image", image("faulty/rule"));
  await press(page, "Run 1 case");
  await shows(page, "#verdict", "1 failed");

  const [failure] = (await daemon.ended(1)).result.cases;
  const text = await page.innerText("#results");
  for (const part of [name, "rule.uf2", failure.diagnosis, failure.shrunk.recipe.slice(1)])
    assert.ok(text.includes(part), `${part} is in ${text}`);
  const [expected, seen] = await page.locator(".evidence .lights").allInnerTexts();
  assert.ok(expected?.includes(failure.shrunk.expected) && seen?.includes(failure.shrunk.seen));
  assert.match(`${seen}`, /steady|flashing|off/);
  await audit(page, "failure");

  await press(page, /^Show in the trace/);
  await shows(page, "#chapter", name);
  const [, at = 0, length = 0] = (
    (await page.innerText("#clock")).match(/(\S+) of (\S+)/) ?? []
  ).map(Number);
  assert.ok(at > 0 && at < length, "the search for the cause comes after the failure");
  const words = (await page.locator("#corners b").allInnerTexts()).join();
  assert.equal(failure.seen, failure.shrunk.seen, "this walk fails at its first move");
  assert.equal(words, seen?.match(/(steady|flashing) \w+|off/g)?.join());
  const printed = await page.textContent("#serial");
  assert.ok(printed);
  await audit(page, "failure-in-trace");
  await page.locator("#time").press("End");
  const whole = `${await page.textContent("#serial")}`;
  assert.ok(whole.startsWith(printed) && whole.length > printed.length);
  await page.keyboard.press("Home");
  assert.ok(await page.locator("#serial").isHidden());
  await press(page, "Back to live");
  await until(
    "the toy's text is shown live",
    async () => (await page.textContent("#serial")) === whole,
  );
});

test("a calibration is drawn, and a check and a recording show what they found", async (t) => {
  const daemon = await serve(t, "--seed 1 --speed 8");
  const page = await daemon.open();
  await shows(page, "#state", "Idle");
  await press(page, "Calibrate");
  await shows(page, "#verdict", "succeeded");
  const { colours, flash_period_ms, cone_deg } = (await daemon.ended(1)).result.calibration;
  const figures = page.locator("#findings figure");
  for (const [index, { light }] of colours.entries()) {
    assert.match(
      await figures.nth(index).innerText(),
      new RegExp(` ${light.separation.toFixed(0)} standard`),
    );
    const marks = await figures.nth(index).locator(".lamp").all();
    const [red, yellow, green] = await Promise.all(marks.map((mark) => mark.boundingBox()));
    assert.ok(red && yellow && green && green.x < yellow.x && yellow.x < red.x && green.y < red.y);
  }
  assert.match(
    await figures.nth(4).innerText(),
    new RegExp(`Every ${Math.round(flash_period_ms)} ms`),
  );
  assert.match(await figures.nth(5).innerText(), new RegExp(`within ${Math.round(cone_deg)}°`));
  await audit(page, "calibration");

  await press(page, "Check");
  await shows(page, "#verdict", "All is well");
  assert.equal(
    await page.locator("#findings li").count(),
    (await daemon.ended(2)).result.checks.length,
  );

  await choose(page, "How long to record", "10");
  await press(page, "Record");
  await shows(page, "#verdict", /succeeded \d+ tilts? in 10/);
  await shows(
    page,
    "#findings",
    `Corners that were up${(await daemon.ended(3)).result.raised.join(", ")}`,
  );
  await audit(page, "recording");
});
