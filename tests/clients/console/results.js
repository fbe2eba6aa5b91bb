// What the editor shows of a run, and what can be downloaded.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { button, cellsOf, command, data, drive, link, markup, report, rowsIn, run, shoot, sql, tabTo, valueOf, write } = require("./support");

const queries = `${link}#queries`;

async function download(page, format) {
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, `Download ${format}`).click()]);
  const path = join(dirname(data), saved.suggestedFilename());
  await saved.saveAs(path);
  return path;
}

async function checkOrder(page) {
  await page.goto(queries);
  const said = await run(page, `CREATE TABLE sales (id int, shop int)
INSERT sales SELECT value, value % 5 FROM GENERATE_SERIES(1, 25000)
PRINT 'first'
SELECT id AS nobody FROM sales WHERE id < 0
RAISERROR('amiss', 16, 1)
UPDATE sales SET shop = shop WHERE id <= 3
PRINT '${markup}'`);
  assert.match(said, /Line 2 changed 25,000 rows.*first.*nobody.*0 rows.*Error 50000: Line 5.*Line 6 changed 3 rows.*<img/s);
  await shoot(page, "results-order");
}

async function checkWholeResult(page) {
  await page.goto(queries);
  assert.match(await run(page, "SELECT * FROM sales ORDER BY id"), /The first 10,000 of 25,000 rows/);
  await page.locator(".result .scrolled").evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await page.getByRole("cell", { name: "10000", exact: true }).waitFor();
  await button(page, "id").click();
  await page.getByRole("cell", { name: "1", exact: true }).first().waitFor();

  // A download is of what was shown, and runs nothing again.
  sql("DELETE sales WHERE id > 20000");
  const lines = readFileSync(await download(page, "CSV"), "utf8").trimEnd().split("\n");
  assert.deepEqual([lines.length, lines.at(-1)], [25001, "25000,0"]);
  command("load", await download(page, "Parquet"), "--table", "copied", "--create");
  assert.equal(valueOf("SELECT SUM(CAST(id AS bigint)) FROM copied"), "312512500");

  const times = "SELECT CAST('2024-01-01 00:00:00.1234567' AS datetime2) AS at";
  await run(page, times);
  command("load", await download(page, "Parquet"), "--table", "times", "--create");
  assert.equal(valueOf("SELECT DATEPART(nanosecond, at) FROM times"), "123456700");
  await run(page, `${times} UNION ALL SELECT '9999-12-31'`);
  await button(page, "Download Parquet").click();
  await page.getByText("CAST it to datetime2(6)").waitFor();
}

async function checkValues(page) {
  await page.goto(queries);
  await run(page, `SELECT '=1+1' AS [@a], -5 AS n, '${markup}' AS [${markup}], CAST(9007199254740993 AS bigint) AS big`);
  assert.deepEqual(await page.getByLabel("Result").getByRole("cell").allInnerTexts(), ["=1+1", "-5", markup, "9007199254740993"]);
  assert.equal(readFileSync(await download(page, "CSV"), "utf8"), `\ufeff"'@a","n","${markup}","big"\n"'=1+1",-5,"${markup}",9007199254740993\n`);

  await run(page, "EXPLAIN SELECT shop, COUNT(*) FROM sales GROUP BY shop");
  await tabTo(page, page.getByTitle("Open this value"));
  await page.keyboard.press("Enter");
  assert.match(await page.getByRole("dialog").innerText(), /<dsql_query.*SHUFFLE_MOVE.*<\/dsql_query>/s);
  await shoot(page, "results-value");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function checkEstimatedPlan(page) {
  await page.goto(queries);
  await write(page, "DELETE sales WHERE shop IN (SELECT id FROM copied)");
  await button(page, "Estimated plan").click();
  assert.match(await report(page), /Scan \[copied\].*Nothing was run/s);
  await shoot(page, "results-estimate");
  assert.equal(rowsIn("sales"), 20000);
  await write(page, "SET SHOWPLAN_XML OFF; DELETE sales\nGO\nDELETE sales");
  await button(page, "Estimated plan").click();
  await report(page);
  assert.equal(rowsIn("sales"), 20000);
  await run(page, "SELECT 77 AS n");
  assert.deepEqual(await cellsOf(page.getByLabel("Result"), 1), ["77"]);
}

async function checkChart(page) {
  await page.goto(queries);
  await run(page, "SELECT CONCAT('shop ', shop) AS shop, SUM(id % (100 * shop + 100)) AS total FROM sales GROUP BY shop ORDER BY 1");
  await button(page, "Chart").click();
  await page.getByRole("img", { name: "Chart of total" }).waitFor();
  await shoot(page, "results-chart");
}

drive([checkOrder, checkWholeResult, checkValues, checkEstimatedPlan, checkChart]);
