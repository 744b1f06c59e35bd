// Gives each test a daemon of its own on loopback, and pages in a headless browser.
// With SCREENSHOTS set to a folder, each screen that is audited is saved there. With PAGE_FROM_DISK
// set, the page's files come from the source tree, so that an edit needs no new build.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("node:test").TestContext} TestContext */
/** @typedef {() => Promise<void>} AsyncWork */

export const DESKTOP = { width: 1100, height: 760 };
export const PHONE = { width: 360, height: 740 };
/** Only a hang takes this long, however loaded the machine. */
const PATIENCE_MS = Number(process.env["PATIENCE_MS"] ?? 240_000);

const browser = await chromium.launch({ executablePath: process.env["CHROMIUM"] });
after(() => browser.close());

/** @type {WeakMap<TestContext, AsyncWork[]>} */
const endings = new WeakMap();

/**
 * What was started last ends first, so that no daemon outlives the simulator whose port it opens.
 * @type {(test: TestContext, ending: AsyncWork) => void}
 */
function atTheEnd(test, ending) {
  const stack = endings.get(test) ?? [];
  if (stack.unshift(ending) > 1) return;
  endings.set(test, stack);
  test.after(async () => {
    /** @type {unknown[]} */
    const errors = [];
    for (const end of stack) await end().catch((error) => errors.push(error));
    if (errors.length) throw errors[0];
  });
}

/**
 * Starts a `lumirig` that prints where it can be reached, and that ends with the test.
 * @param {TestContext} test
 * @param {string[]} args
 * @param {Record<string, string>} files Their texts, by their names in its working folder.
 * @param {Record<string, string>} variables
 */
export async function lumirig(test, args, files = {}, variables = {}) {
  const home = mkdtempSync(join(tmpdir(), "lumirig-page-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  const child = spawn(process.env["LUMIRIG"] ?? "lumirig", args, {
    cwd: home,
    env: { ...process.env, LUMIRIG_HOME: home, LUMIRIG_TOKEN: undefined, ...variables },
  });
  let complaints = "";
  child.stderr.on("data", (text) => {
    complaints += text;
  });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL") && exited;
  atTheEnd(test, async () => {
    await kill();
    rmSync(home, { recursive: true });
  });
  const [place] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  assert.equal(typeof place, "string", complaints);
  return { place: `${place}`, home, kill, freeze: () => child.kill("SIGSTOP") };
}

/**
 * Starts a daemon.
 * @param {TestContext} test
 * @param {string} args Those of `lumirig serve`.
 * @param {Record<string, string>} [files]
 * @param {Record<string, string>} [variables]
 */
export async function serve(test, args, files, variables) {
  const served = await lumirig(test, ["serve", ...args.split(" ")], files, variables);
  /** @type {(path: string, body?: object) => Promise<any>} */
  const api = async (path, body) => {
    const options = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${served.place}/api/${path}`, options);
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  };
  /** @param {number} id */
  const ended = (id) =>
    until(`job ${id} ends`, async () => {
      const job = await api(`jobs/${id}?wait=5`);
      return job.ended_at_ms !== null && job;
    });
  /** @type {(route: string, body?: object) => Promise<any>} Runs a job to its end. */
  const run = async (route, body = {}) => ended((await api(route, body)).id);
  const open = (hash = "", viewport = DESKTOP) => visit(test, `${served.place}/`, hash, viewport);
  return { ...served, api, ended, run, open };
}

/**
 * Opens the page. The test fails on any script error, and on any request that is not under `base`.
 * @param {TestContext} test
 * @param {string} base
 * @param {string} hash
 */
export async function visit(test, base, hash, viewport = DESKTOP) {
  const hasTouch = viewport === PHONE;
  const page = await browser.newPage({ viewport, hasTouch, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (note) => /Content.Security/.test(note.text()) && faults.push(note.text()));
  page.on("request", (sent) => sent.url().startsWith(base) || faults.push(sent.url()));
  atTheEnd(test, async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (process.env["PAGE_FROM_DISK"]) await page.route(/(\/|\.js|\.css)$/, fromDisk);
  await page.goto(`${base}#${hash}`);
  return page;
}

/** @param {import("playwright-core").Route} route */
function fromDisk(route) {
  const url = route.request().url();
  const name = url.endsWith("/") ? "index.html" : basename(url);
  const path = fileURLToPath(new URL(`../../host/daemon/page/${name}`, import.meta.url));
  return route.fulfill({ path, headers: { "Content-Security-Policy": "default-src 'self'" } });
}

/**
 * Waits for a condition.
 * @template T
 * @param {string} what
 * @param {() => Promise<T | false | undefined>} look
 * @returns {Promise<T>}
 */
export async function until(what, look) {
  for (const began = Date.now(); Date.now() - began < PATIENCE_MS; await pause(30)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`it never happened that ${what}`);
}

/**
 * Waits until an element shows some text, and says what it showed if it never does.
 * @type {(page: Page, selector: string, hasText: string | RegExp) => Promise<void>}
 */
export const shows = (page, selector, hasText) =>
  page
    .locator(selector, { hasText })
    .first()
    .waitFor()
    .catch(async () => {
      assert.fail(
        `${selector} never showed ${hasText}: ${await page.locator(selector).allInnerTexts()}`,
      );
    });

/** @type {(page: Page, name: string | RegExp) => import("playwright-core").Locator} */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @param {Page} page */
export const movesOn = (page) => page.locator("#moves li").allTextContents();

/**
 * Holds the screen as it stands to axe-core, dark on a desktop and light on a phone.
 * @param {Page} page
 * @param {string} name Of its screenshots.
 */
export async function audit(page, name) {
  const before = page.viewportSize() ?? DESKTOP;
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  for (const [size, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme: size === "desktop" ? "dark" : "light" });
    const folder = process.env["SCREENSHOTS"];
    if (folder) await page.evaluate("scrollTo(0, 0)");
    if (folder)
      await page.screenshot({ path: join(folder, `${name}-${size}.png`), fullPage: true });
    /** @type {import("axe-core").Result[]} */
    const violations = await page.evaluate(
      "axe.run({resultTypes: ['violations'], preload: false}).then((it) => it.violations)",
    );
    const found = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
    assert.deepEqual(found, [], `${name} on a ${size}`);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, viewport.width, `${name} fits a ${size}`);
  }
  await page.setViewportSize(before);
}

/**
 * Presses Tab until a control has the focus, as somebody without a mouse must.
 * @param {Page} page
 * @param {import("playwright-core").Locator} control
 */
export async function tabTo(page, control) {
  await control.waitFor();
  const handle = await control.elementHandle();
  for (let presses = 0; presses < 100; presses += 1) {
    const way = await page.evaluate((it) => {
      const focused = document.activeElement;
      if (!it || !focused || it === focused) return null;
      return focused.compareDocumentPosition(it) & Node.DOCUMENT_POSITION_FOLLOWING
        ? "Tab"
        : "Shift+Tab";
    }, handle);
    if (!way) return;
    await page.keyboard.press(way);
  }
  assert.fail(`Tab never reaches ${control}`);
}

/** @type {(page: Page, name: string | RegExp) => Promise<void>} Presses a button by keyboard. */
export async function press(page, name) {
  await tabTo(page, button(page, name).and(page.locator(":not([aria-disabled=true])")).first());
  await page.keyboard.press("Enter");
}

/** @type {(page: Page, label: string, value: string) => Promise<void>} Picks an option by keyboard. */
export async function choose(page, label, value) {
  const select = page.getByRole("combobox", { name: label, exact: true });
  await tabTo(page, select);
  await until(`${label} is ${value}`, async () => {
    const steps = await select.evaluate((/** @type {HTMLSelectElement} */ it, value) => {
      const wanted = [...it.options].findIndex((option) => option.value === value);
      return wanted < 0 ? null : wanted - it.selectedIndex;
    }, value);
    if (steps) await page.keyboard.press(steps > 0 ? "ArrowDown" : "ArrowUp");
    return steps === 0;
  });
}

/**
 * Opens a file picker by keyboard, and picks a file in it.
 * @param {Page} page
 * @param {string} label
 * @param {Parameters<import("playwright-core").FileChooser["setFiles"]>[0]} file
 */
export async function upload(page, label, file) {
  const opened = page.waitForEvent("filechooser");
  await tabTo(page, page.getByLabel(label));
  await page.keyboard.press("Space");
  await (await opened).setFiles(file);
}
