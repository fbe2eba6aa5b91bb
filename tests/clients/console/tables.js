// The Tables tab finds the table that wastes most among many, and shows all about it.
const assert = require("node:assert/strict");
const { button, cellsOf, drive, link, markup, origin, report, shoot, sql, tabTo, textIn, visit } = require("./support");

const longName = `a_${"very_".repeat(20)}long_name`;
const grid = (page, name) => page.getByRole("table", { name });

function fill() {
  sql(Array.from({ length: 297 }, (_, i) => `CREATE TABLE t${i} (id int)`).join("; "));
  sql(`CREATE TABLE ${longName} (id int);
    CREATE TABLE [${markup}] WITH (DISTRIBUTION = REPLICATE) AS SELECT value AS [${markup}] FROM GENERATE_SERIES(1, 5000);
    CREATE TABLE visits (id int NOT NULL, shop int, note varchar(40))
      WITH (DISTRIBUTION = HASH(shop), PARTITION (id RANGE RIGHT FOR VALUES (30001)));
    INSERT visits SELECT value, IIF(value % 9 = 0, 7, value), '${markup}' FROM GENERATE_SERIES(1, 90000);
    CREATE DATABASE other`);
  sql("CREATE TABLE other.dbo.first (id int); CREATE TABLE other.dbo.second (id int)");
}

async function checkList(page) {
  fill();
  await page.goto(`${link}#tables`);
  await page.getByText("300 tables").waitFor();
  assert.equal((await cellsOf(grid(page, "Tables"), 1))[0], "dbo.visits");
  assert.match((await cellsOf(grid(page, "Tables"), 5))[0], /[\d.]+ KiB/);
  await page.getByText(/One value is very common: there are about [\d,]+ rows with shop = 7\./).waitFor();
  await shoot(page, "tables");

  await tabTo(page, button(page, "Rows"));
  await page.keyboard.press("Enter");
  assert.deepEqual((await cellsOf(grid(page, "Tables"), 3)).slice(0, 3), ["90,000", "5,000", "0"]);
  await page.getByLabel("Search the tables").fill("VERY");
  await page.getByText("1 of 300 tables").waitFor();
  assert(await page.getByRole("cell", { name: longName }).evaluate((cell) => cell.scrollWidth <= cell.clientWidth));

  await page.getByLabel("Search the tables").fill("img");
  await visit(page, `dbo.${markup}`);
  await page.getByText("Every compute node has a copy").waitFor();
  assert.equal(await page.getByText("skewed", { exact: true }).count(), 0);
  assert.equal(await page.getByText("Rows in each distribution").count(), 0);
}

async function checkDetails(page) {
  await page.goto(`${link}#tables`);
  await visit(page, "Columns");
  await page.getByRole("row", { name: /^id int NOT NULL [\d.]+ KiB 0 [\d,]+ 1 90000$/ }).waitFor();
  await shoot(page, "tables-columns");
  await visit(page, "Partitions");
  await page.getByRole("row", { name: "1 below 30001 30,000" }).waitFor();
  await page.getByRole("row", { name: "2 from 30001 60,000" }).waitFor();
  await visit(page, "Rows");
  await page.getByRole("cell", { name: markup, exact: true }).nth(19).waitFor();
  await visit(page, "Definition");
  await page.getByText("CREATE TABLE [dbo].[visits]").waitFor();
  await button(page, "Copy").click();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /\[id\] int NOT NULL.*HASH\(\[shop\]\).*RANGE RIGHT/s);
}

async function checkAddress(page) {
  await page.goto(`${link}#tables`);
  await page.getByLabel("Database").selectOption("other");
  await visit(page, "dbo.second");
  await visit(page, "Columns");
  const shared = page.url();
  assert.equal(shared, `${origin}/#tables?database=other&table=dbo.second&part=columns`);
  const other = await page.context().newPage();
  await Promise.all([page.reload(), other.goto(link + new URL(shared).hash)]);
  for (const each of [page, other]) await grid(each.getByRole("region", { name: "dbo.second" }), "Columns").waitFor();
}

async function checkAdvice(page) {
  await page.goto(`${link}#tables`);
  await button(page, "Advise").click();
  await page.getByText("REBUILD WITH (DISTRIBUTION = HASH([id]))").waitFor();
  await shoot(page, "tables-advice");
  await button(page, "Open in the editor").click();
  assert.match(await textIn(page), /ALTER TABLE .*visits/);
  await button(page, "Run selection").click();
  assert.match(await report(page), /Committed/);
  await visit(page, "Tables");
  await page.getByText("All of the advice has been applied.").waitFor();
}

drive([checkList, checkDetails, checkAddress, checkAdvice]);
