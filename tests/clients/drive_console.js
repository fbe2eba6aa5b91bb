// Usage: drive_console.js LINK SIXTY DATA FILE. Screenshots go to the folder that SIXTY_SCREENSHOTS names, if it is set.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const http = require("node:http");
const { basename, dirname } = require("node:path");
const { chromium } = require("../../runtime/console/web/node_modules/playwright-core");

const [link, sixty, data, file] = process.argv.slice(2);
const { origin, searchParams } = new URL(link);
const bearer = { Authorization: `Bearer ${searchParams.get("token")}` };
const markup = "<img src=x onerror=alert(1)>";
const sql = (text) => execFileSync(sixty, ["sql", "--data", data, "--format", "csv", "-q", text], { encoding: "utf8" });

async function statusOf(path, headers, method = "GET") {
  const [response] = await once(http.request(origin + path, { headers, method }).end(), "response");
  return response.resume().statusCode;
}

async function checkGuards() {
  for (const path of ["/", "/?token=wrong", "/api/live", "/metrics"]) assert.equal(await statusOf(path, {}), 401);
  assert.equal(await statusOf("/api/sql", {}, "POST"), 401);
  assert.equal(await statusOf("/api/live", { ...bearer, Host: "elsewhere.example" }), 403);
  assert.equal(await statusOf("/api/sql", { ...bearer, Origin: "http://elsewhere.example" }, "POST"), 403);
  const metrics = await (await fetch(`${origin}/metrics`, { headers: bearer })).text();
  for (const line of metrics.trimEnd().split("\n")) assert.match(line, /^(# (HELP|TYPE) .+|sixty_\w+(\{(\w+="\w+",?)+\})? \d+)$/);
  assert.equal(metrics.match(/^sixty_mailbox_depth\{role="distribution"/gm).length, 61);
}

async function checkEmpty(page, shoot) {
  await page.getByText("Nothing is running.").waitFor();
  assert.equal(await page.locator(".mailbox").count(), 60);
  await shoot("live-empty");
  for (const [tab, text] of [["Tables", "no tables yet"], ["Queries", "Nothing has run yet."]]) {
    await page.getByRole("link", { name: tab }).click();
    await page.getByText(text).waitFor();
    await shoot(`${tab.toLowerCase()}-empty`);
  }
}

async function checkLive(page, shoot) {
  sql("CREATE TABLE visits (id int, shop int) WITH (DISTRIBUTION = HASH(shop))");
  const hot = sql("SELECT DISTRIBUTION_OF(7) AS d").trim().split(/\s+/)[1];
  const load = once(spawn(sixty, ["load", basename(file), "--data", data, "--table", "visits"], { cwd: dirname(file) }), "exit");
  await page.getByRole("link", { name: "Live" }).click();
  await page.getByText(`Hot: ${hot}`, { exact: true }).waitFor();
  await shoot("live-busy", 30_000);
  await page.getByRole("button", { name: "Cancel" }).click();
  assert.deepEqual(await load, [1, null]);
}

async function checkTables(page, shoot) {
  sql(`CREATE TABLE [${markup}] WITH (DISTRIBUTION = REPLICATE) AS SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v(d);
    INSERT visits SELECT n, IIF(n % 9 = 0, 7, n) FROM (SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS n FROM [${markup}] a, [${markup}] b, [${markup}] c, [${markup}] e) numbers`);
  await page.getByRole("link", { name: "Tables" }).click();
  await page.getByRole("link", { name: `dbo.${markup}` }).waitFor();
  await page.getByText("The heavy values of shop: 7").waitFor();
  await page.getByRole("button", { name: "Advise" }).click();
  await page.getByText("REBUILD WITH (DISTRIBUTION = HASH([id]))").waitFor();
  await shoot("tables-busy");
}

async function checkQueries(page, shoot) {
  const run = async (text) => {
    await page.getByLabel("T-SQL").fill(text);
    await page.getByRole("button", { name: "Run" }).click();
  };
  await page.getByRole("link", { name: "Queries" }).click();
  await run("WAITFOR DELAY '01:00'");
  await page.getByRole("cell", { name: "Running" }).waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByRole("row", { name: /Cancelled.*WAITFOR/ }).waitFor();

  await run(`SELECT '=1+1' AS [@a], -5 AS n, '${markup}' AS m, CAST(9007199254740993 AS bigint) AS big, COUNT(*) AS pairs
    FROM visits a JOIN visits b ON a.id = b.id JOIN [${markup}] ON d = a.shop % 10 OPTION (LABEL = 'joined')`);
  await page.getByRole("cell", { name: markup, exact: true }).waitFor();
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download CSV" }).click()]);
  assert.equal(readFileSync(await saved.path(), "utf8"), `\ufeff"'@a","n","m","big","pairs"\r\n"'=1+1",-5,"${markup}",9007199254740993,10000\r\n`);
  await page.getByRole("row", { name: /joined/ }).getByRole("link").click();
  await page.getByRole("button", { name: /(Broadcast|Shuffle).*\d rows.*estimated.*slowest: compute/ }).first().click();
  await shoot("queries-busy");
  assert.equal(await page.locator("img").count(), 0);
}

async function checkSignIn(browser) {
  sql("CREATE LOGIN ann WITH PASSWORD = 'hunter two'; CREATE USER ann; GRANT SELECT ON visits TO ann");
  const page = await browser.newPage();
  const signIn = async (password) => {
    await page.getByLabel("Login").fill("ann");
    await page.getByLabel("Password").fill(password);
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  await page.goto(`${origin}/#tables`);
  await signIn("wrong");
  await page.getByText("Login failed").waitFor();
  await signIn("hunter two");
  await page.getByRole("link", { name: "dbo.visits" }).waitFor();
  assert.equal(await page.getByRole("link", { name: `dbo.${markup}` }).count(), 0);
  const headers = { Authorization: `Bearer ${await page.evaluate(() => sessionStorage.token)}` };
  const post = async (path, body) => (await fetch(origin + path, { method: "POST", headers, body })).json();
  assert.match((await post("/api/sql", "DELETE visits")).error, /229/);
  assert.match((await post("/api/watch", "SELECT * FROM visits")).error, /only system views/);
  assert.doesNotMatch(await (await fetch(`${origin}/api/live`, { headers })).text(), /token/);
  assert.equal(await statusOf("/metrics", headers), 403);
  sql("ALTER LOGIN ann WITH PASSWORD = 'another'");
  await page.getByRole("button", { name: "Sign in" }).waitFor();
}

async function main() {
  await checkGuards();
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  const problems = [];
  page.on("pageerror", (problem) => problems.push(problem.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === origin || problems.push(request.url()));
  const shoot = async (name, pause = 300) => {
    if (!process.env.SIXTY_SCREENSHOTS) return;
    await page.waitForTimeout(pause);
    await page.screenshot({ path: `${process.env.SIXTY_SCREENSHOTS}/${name}.png`, fullPage: true });
  };
  try {
    await page.goto(link);
    for (const check of [checkEmpty, checkLive, checkTables, checkQueries]) await check(page, shoot);
    await checkSignIn(browser);
  } finally {
    await browser.close();
    console.error(problems.join("\n"));
  }
  assert.deepEqual(problems, []);
}

main();
