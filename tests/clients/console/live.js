// The Live tab says what holds things up. The last argument is a file in which most rows have one key.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { basename, dirname } = require("node:path");
const { button, command, data, detach, drive, link, run, shoot, sixty, sql, valueOf, visit } = require("./support");

const file = process.argv.at(-1);

async function checkEmpty(page) {
  await page.goto(link);
  await page.getByText("Nothing is running.").waitFor();
  assert.equal(await page.locator(".mailbox").count(), 60);
  await shoot(page, "live-empty");
  for (const [tab, text] of [["Tables", "no tables yet"], ["Queries", "There are no tables yet."]]) {
    await visit(page, tab);
    await page.getByText(text).first().waitFor();
    await shoot(page, `${tab.toLowerCase()}-empty`);
  }
}

async function checkHotDistribution(page) {
  sql("CREATE TABLE visits (id int, shop int) WITH (DISTRIBUTION = HASH(shop))");
  const hot = valueOf("DISTRIBUTION_OF(7)");
  await page.goto(link);
  const load = once(spawn(sixty, ["load", basename(file), "--data", data, "--table", "visits"], { cwd: dirname(file) }), "exit");
  const seen = new RegExp(`Distribution ${hot} on compute\\d is full .* holds up job \\d+ .*one_key.csv`);
  const finding = await page.locator(".finding", { hasText: "It stays full" }).innerText();
  assert.match(finding, seen);
  assert.match(finding, /one very common value.*sixty advise/);
  assert.match(command("top"), seen);
  await page.getByRole("cell", { name: /\d%, about .* left/ }).waitFor();
  await shoot(page, "live-busy", 30_000);
  await button(page, "Cancel").click();
  await button(page, "Cancel it").click();
  assert.deepEqual(await load, [1, null]);
}

async function checkLockWait(page) {
  await page.goto(`${link}#queries`);
  await run(page, "BEGIN TRAN; DELETE visits");
  detach("DELETE visits");
  await visit(page, "Live");
  await page.getByText(/Waits for a lock on .*visits, held by SID\d+ \(sa\), which is idle in an open transaction/).waitFor();
  await shoot(page, "live-blocked");
}

async function checkQueue(page) {
  sql("CREATE USER hog WITHOUT LOGIN; EXEC sp_addrolemember 'xlargerc', 'hog'; EXEC sp_addrolemember 'xlargerc', 'dbo'");
  sql("CREATE TABLE many WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT value AS n FROM GENERATE_SERIES(1, 300000)");
  for (const _ of [1, 2]) detach("SELECT COUNT(*) FROM many a JOIN many b ON a.n % 1009 + b.n % 1013 = 7");
  await page.goto(link);
  await page.getByText("Waits for a turn in xlargerc, while 1 request uses the memory.").waitFor();
}

drive([checkEmpty, checkHotDistribution, checkLockWait, checkQueue]);
