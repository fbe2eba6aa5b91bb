// Each script here takes LINK SIXTY DATA. Screenshots go to the folder that SIXTY_SCREENSHOTS names, if it is set.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const http = require("node:http");
const { chromium } = require("../../../runtime/console/web/node_modules/playwright-core");

const [link, sixty, data] = process.argv.slice(2);
const { origin, searchParams } = new URL(link);
const token = searchParams.get("token");
const markup = "<img src=x onerror=alert(1)>";

const command = (...words) => execFileSync(sixty, [...words, "--data", data], { encoding: "utf8" });
const sql = (text) => command("sql", "--format", "csv", "-q", text);
const detach = (text) => command("sql", "--detach", "-q", text);
const valueOf = (query) => sql(`SELECT (${query}) AS answer`).trim().split(/\r?\n/)[1];
const rowsIn = (table) => Number(valueOf(`SELECT COUNT(*) FROM ${table}`));

/** Unlike fetch, it can set Host. */
async function ask(path, bearer, { method = "GET", headers, body } = {}) {
  const request = http.request(origin + path, { method, headers: { Authorization: `Bearer ${bearer}`, ...headers } });
  const [response] = await once(request.end(body), "response");
  return { status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() };
}

/** Checks that the page fits a phone, and saves it at both widths and in both colours. */
async function shoot(page, name, pause = 300) {
  const folder = process.env.SIXTY_SCREENSHOTS;
  if (folder) await page.waitForTimeout(pause);
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 860 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
    for (const colorScheme of folder ? ["dark", "light"] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/${name}-${width}-${colorScheme}.png`, fullPage: true });
    }
  }
}

const button = (within, name) => within.getByRole("button", { name, exact: true });
const visit = (page, tab) => page.getByRole("link", { name: tab, exact: true }).click();
const editor = (page) => page.getByLabel("T-SQL");
const textIn = (page) => editor(page).evaluate((area) => (area.querySelector(".cm-placeholder") ? "" : area.innerText));
const cellsOf = (grid, column) => grid.locator(`td:nth-child(${column})`).allInnerTexts();

async function write(page, text) {
  await editor(page).press("Control+a");
  await page.keyboard.insertText(text);
  await page.keyboard.press("Escape");
}

/** What the editor says once its run has ended. */
async function report(page) {
  const ending = await page.locator("[role=status][aria-busy=false]").innerText();
  return [...(await page.getByLabel("Output").allInnerTexts()), ending].join("\n");
}

async function start(page, text) {
  await write(page, text);
  await button(page, "Run").click();
}

const run = (page, text) => start(page, text).then(() => report(page));

async function signIn(page, login, password) {
  await page.getByLabel("Login").fill(login);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** Presses Tab until that has the focus. */
async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); ++presses) {
    assert(presses < 200, `The keyboard cannot reach ${target}.`);
    await page.keyboard.press("Tab");
  }
}

/** Gives each check a page of its own, which must ask no other site for anything, and take no text for markup. */
async function drive(checks) {
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  try {
    for (const check of checks) {
      const context = await browser.newContext({
        viewport: { width: 1280, height: 860 },
        permissions: ["clipboard-read", "clipboard-write"],
        ignoreHTTPSErrors: true,
      });
      const problems = [];
      context.on("weberror", (problem) => problems.push(problem.error().stack));
      context.on("request", (request) => new URL(request.url()).origin === origin || problems.push(request.url()));
      const page = await context.newPage();
      await check(page).catch(async (failure) => {
        console.error(check.name, problems, (await page.locator("body").innerText()).replace(/\s+/g, " ").slice(0, 3000));
        throw failure;
      });
      assert.deepEqual(problems, []);
      assert.equal(await page.locator("img[src=x]").count(), 0);
      await context.close();
    }
  } finally {
    await browser.close();
  }
}

module.exports = {
  ask, button, cellsOf, command, data, detach, drive, editor, link, markup, origin, report, rowsIn, run, shoot, signIn,
  sixty, sql, start, tabTo, textIn, token, valueOf, visit, write,
};
