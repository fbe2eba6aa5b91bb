// The history finds a request among many, and its plan says what cost most.
const assert = require("node:assert/strict");
const { button, cellsOf, drive, link, markup, shoot, sql, tabTo } = require("./support");

const queries = `${link}#queries`;
const requests = (page) => page.getByRole("table", { name: "Requests" });

async function openPlan(page, label) {
  await page.getByLabel("Search the history").fill(label);
  await page.getByText("1 to 1 of 1 request").waitFor();
  await page.getByRole("row", { name: label }).getByRole("link").click();
  return page.getByRole("region", { name: /^Plan of/ });
}

async function checkFinding(page) {
  sql(`CREATE TABLE pairs WITH (DISTRIBUTION = HASH(id)) AS SELECT value AS id, value / 2 AS k, IIF(value % 10 = 0, value, 5) AS common
    FROM GENERATE_SERIES(1, 400000)`);
  sql("WAITFOR DELAY '00:00:03'");
  sql(`SELECT 1 AS one OPTION (LABEL = '${markup}')`);
  sql("DECLARE @i int = 0; WHILE @i < 300 BEGIN SELECT COUNT(*) FROM pairs WHERE id = 1; SET @i += 1 END");
  await page.goto(queries);
  await page.getByText(/^1 to 50 of [\d,]+ requests$/).waitFor();
  await button(page, "Next").click();
  await page.getByText(/^51 to 100 of/).waitFor();

  await tabTo(page, button(page, "Time"));
  await page.keyboard.press("Enter");
  await requests(page).getByRole("row").nth(1).getByText("WAITFOR").waitFor();

  await button(page, "Group repeats").click();
  const repeated = page.getByRole("row", { name: /Completed 300 .*FROM pairs WHERE id = 1/ });
  await repeated.waitFor();
  await shoot(page, "history-grouped");
  await page.getByLabel("Search the history").fill("<IMG");
  await page.getByText("1 to 1 of 1 different statement").waitFor();
  assert.deepEqual(await cellsOf(requests(page), 10), [markup]);
  await page.getByLabel("Search the history").fill("'; DROP TABLE pairs --");
  await page.getByText("No request matches.").waitFor();
}

async function checkPlan(page) {
  sql("SELECT COUNT(*) FROM pairs a JOIN pairs b ON a.k = b.k OPTION (LABEL = 'self-join')");
  await page.goto(queries);
  const plan = await openPlan(page, "self-join");
  await plan.getByText(/only moved 400,000 rows of pairs .* If that table were hashed on k/).first().waitFor();
  await plan.getByText("The most work went to").waitFor();
  await plan.getByRole("button", { name: /^2\. / }).click();
  await plan.getByText("[a].[k] = [b].[k]").first().waitFor();
  await plan.getByRole("row", { name: /join.* 799,998 [\d.]+ m?s/i }).waitFor();
  await shoot(page, "history-plan");
  await page.reload();
  await plan.getByText("self-join").waitFor();
}

async function checkCauses(page) {
  for (const [label, query, expected] of [
    ["lopsided", "SELECT MAX(n) FROM (SELECT ROW_NUMBER() OVER (PARTITION BY common ORDER BY id) AS n FROM pairs) t", /sent 9\d% of its rows to one of 4 nodes/],
    ["misjudged", "SELECT MAX(n) FROM (SELECT ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS n FROM pairs WHERE common = 5) t", /was estimated at [\d,]+ rows?, and gave 360,000/],
    ["spilt", "SELECT MAX(n) FROM (SELECT ROW_NUMBER() OVER (ORDER BY REPLICATE(CAST(id AS char(8)), 50)) AS n FROM pairs) t", /spilled [\d.]+ MiB to disk/],
  ]) {
    sql(`${query} OPTION (LABEL = '${label}')`);
    await page.goto("about:blank");
    await page.goto(queries);
    await (await openPlan(page, label)).getByText(expected).first().waitFor();
  }
}

drive([checkFinding, checkPlan, checkCauses]);
