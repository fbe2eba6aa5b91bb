// The editor runs the text that is meant, once, in the database that it shows.
const assert = require("node:assert/strict");
const { button, drive, editor, link, report, rowsIn, run, shoot, sql, start, tabTo, textIn, visit, write } = require("./support");

const queries = `${link}#queries`;

async function select(page, text) {
  const from = (await textIn(page)).indexOf(text);
  await editor(page).press("Control+Home");
  for (let at = 0; at < from + text.length; ++at) await page.keyboard.press(at < from ? "ArrowRight" : "Shift+ArrowRight");
}

async function checkDatabase(page) {
  sql("CREATE DATABASE staging");
  sql("CREATE TABLE orders (id int); INSERT orders VALUES (1); CREATE TABLE staging.dbo.orders (id int); INSERT staging.dbo.orders VALUES (1)");
  const picker = page.getByLabel("Database");
  await page.goto(queries);
  await write(page, "DELETE orders");
  await picker.selectOption("staging");

  const other = await page.context().newPage();
  await other.goto(queries);
  await other.getByLabel("Database").selectOption("master");
  await other.close();

  await page.reload();
  assert.equal(await picker.inputValue(), "staging");
  await button(page, "Run").click();
  assert.match(await report(page), /Committed at line 1: DELETE orders/);
  assert.deepEqual([rowsIn("orders"), rowsIn("staging.dbo.orders")], [1, 0]);

  await run(page, "USE warehouse\nGO\nSELECT 1 / 0");
  assert.match(await report(page), /USE changed the database from staging to warehouse/);
  await page.reload();
  assert.equal(await picker.inputValue(), "warehouse");

  await picker.selectOption("staging");
  sql("DROP DATABASE staging");
  await page.reload();
  await page.getByRole("option", { name: "staging (gone)" }).waitFor({ state: "attached" });
  await run(page, "DELETE orders");
  assert.match(await report(page), /Nothing ran.*'staging' does not exist/s);
  await shoot(page, "editor-database-gone");
  assert.equal(rowsIn("orders"), 1);
}

async function checkSelection(page) {
  sql("CREATE TABLE picked (id int)");
  await page.goto(queries);
  await write(page, "INSERT picked VALUES (1)\nINSERT picked VALUES (2), (3)\nDROP TABLE picked; SELECT missing");
  await select(page, "INSERT picked VALUES (2), (3)");
  await page.keyboard.press("Control+Enter");
  assert.match(await report(page), /Committed at line 2: INSERT/);
  await select(page, "SELECT missing");
  await page.getByRole("button", { name: "Run selection" }).click();
  assert.match(await report(page), /Line 3, column 27/);
  await shoot(page, "editor-selection");
  await select(page, "\n");
  await page.keyboard.press("Control+Enter");
  assert.match(await report(page), /nothing to run/);
  assert.equal(rowsIn("picked"), 2);
}

async function checkBatches(page) {
  await page.goto(queries);
  await run(page, `CREATE TABLE marks (note varchar(20))
CREATE TABLE #kept (id int)
go
CREATE PROCEDURE mark AS INSERT marks VALUES ('a
GO
b') /*
GO
*/
GO -- The procedure ends here.
EXEC mark
GO 3
SELECT COUNT(*) + 77 AS n FROM #kept
GO`);
  assert.match(await report(page), /finished.*Committed 3 times at line 10: EXEC mark/s);
  await page.getByRole("cell", { name: "77", exact: true }).waitFor();
  await shoot(page, "editor-batches");
  assert.equal(rowsIn("marks WHERE note LIKE 'a_GO_b'"), 3);
  assert.equal(rowsIn("sys.sql_modules WHERE definition LIKE '%EXEC mark%'"), 0);

  for (const [mistake, expected] of [
    ["SELECT FROM", /Line 4, column 8/],
    ["SELECT 1 FROM nowhere", /Line 4, column 15/],
    ["SELECT 1 / 0", /Error 8134: Line 4/],
    ["EXEC ('SELECT FROM')", /Line 4, in what it executes: Line 1, column 8/],
  ]) {
    const said = await run(page, `PRINT 1\nGO\n\n${mistake}\nGO\nDELETE marks`);
    assert.match(said, expected);
    assert.match(said, /The batches after that did not run/);
  }
  assert.equal(rowsIn("marks"), 3);
}

async function checkOnce(page) {
  sql("CREATE TABLE once (id int)");
  const runButton = button(page, "Run");
  await page.goto(queries);
  await write(page, "INSERT once VALUES (1)");
  await runButton.dblclick();
  assert.match(await report(page), /finished in/);

  // The second half of a double click, and a key that is held down, after a run that was quicker than they.
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await report(page);
  assert.equal(rowsIn("once"), 1);
  for (const [target, keys] of [[editor(page), ["Control", "Enter"]], [runButton, ["Enter"]]]) {
    await target.focus();
    for (const key of keys) await page.keyboard.down(key);
    await report(page);
    await target.focus();
    await page.keyboard.down("Enter");
    await report(page);
    for (const key of keys) await page.keyboard.up(key);
  }
  assert.equal(rowsIn("once"), 3);

  await start(page, "WAITFOR DELAY '01:00'");
  await visit(page, "Live");
  await page.getByRole("row", { name: /WAITFOR/ }).waitFor();
  await visit(page, "Queries");
  assert(await runButton.isDisabled());
  await page.getByRole("button", { name: "Stop" }).click();
  assert.match(await report(page), /cancelled at line 1/);
}

async function checkLargeText(page) {
  await page.goto(queries);
  await run(page, "INSERT once VALUES (2)");
  const before = rowsIn("once");
  // This is also more than the browser stores.
  await editor(page).evaluate((area) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", `\n-- ${"x".repeat(100)}`.repeat(60_000));
    area.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await button(page, "Run").click();
  assert.match(await report(page), /takes up to 4(\.0)? MiB.*sixty sql.*Nothing ran/s);
  assert.equal(rowsIn("once"), before);
  await page.reload();
  assert.equal(await textIn(page), "");
}

async function checkHelp(page) {
  sql("CREATE TABLE customers (customer_id int, [home town] varchar(20)); INSERT customers VALUES (1, 'Oslo')");
  await page.goto(queries);
  await page.getByLabel("Find a table or column").fill("home");
  await tabTo(page, page.locator("summary", { hasText: "customers" }));
  await page.keyboard.press("Enter");
  await tabTo(page, button(page, "home town varchar"));
  await page.keyboard.press("Enter");
  assert.equal(await textIn(page), "[home town]");

  await write(page, "SELECT * FROM ");
  for (const [typed, offered] of [["custom", /^customers/], [" c WHERE c.ho", /^home town/], [" <> '' AND customer_", /^customer_id/]]) {
    await page.keyboard.type(typed);
    const option = page.getByRole("option", { name: offered, selected: true });
    await option.waitFor();
    await option.click();
  }
  assert.equal(await textIn(page), "SELECT * FROM customers c WHERE c.[home town] <> '' AND customer_id");
  assert.equal(await page.locator(".tok-keyword").first().innerText(), "SELECT");
}

async function checkMarks(page) {
  const mark = page.locator(".cm-lintRange-error");
  await page.goto(queries);
  for (const [mistake, marked] of [["SELECT '😀', missing FROM customers", "missing"], ["  SELECT 1 / 0", "SELECT 1 / 0"]]) {
    await run(page, `${"-- above\n".repeat(40)}${mistake}${"\n-- below".repeat(80)}`);
    await page.waitForFunction(() => {
      const [own, area] = [".cm-lintRange-error", ".code-area"].map((each) => document.querySelector(each)?.getBoundingClientRect());
      return own?.top > area.top && own.bottom < area.bottom;
    });
    assert.equal((await mark.allInnerTexts()).join(""), marked);
    await page.locator(".cm-lineNumbers").getByText("41", { exact: true }).waitFor();
  }
  await shoot(page, "editor-error");
}

async function checkSession(page) {
  await page.goto(queries);
  await run(page, "CREATE TABLE #mine (id int); INSERT #mine VALUES (77)");
  await start(page, "WAITFOR DELAY '00:00:01'; SELECT id FROM #mine");
  await visit(page, "Tables");
  await page.getByLabel("Search the tables").waitFor();
  await visit(page, "Queries");
  assert.match(await report(page), /77/);
  await visit(page, "Live");
  await visit(page, "Queries");
  assert.match(await report(page), /77/);
  await page.reload();
  assert.match(await run(page, "SELECT id + 1 FROM #mine"), /78/);

  const other = await page.context().newPage();
  await other.goto(queries);
  assert.match(await run(other, "SELECT id FROM #mine"), /Error 208/);
}

drive([checkDatabase, checkSelection, checkBatches, checkOnce, checkLargeText, checkHelp, checkMarks, checkSession]);
