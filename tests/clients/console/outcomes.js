// The editor says what became of a run, and no more than is known.
const assert = require("node:assert/strict");
const { ask, button, drive, link, report, rowsIn, run, shoot, sql, start, token, valueOf, visit } = require("./support");

const stop = (page) => page.getByRole("button", { name: "Stop" }).click();
const waiting = (page) => page.getByRole("row", { name: /Running.*WAITFOR/ }).waitFor();
const insertWaitInsert = "INSERT kept VALUES (1)\nWAITFOR DELAY '01:00'\nINSERT kept VALUES (2)";

async function open(page) {
  sql("DROP TABLE IF EXISTS kept; CREATE TABLE kept (id int)");
  await page.goto(`${link}#queries`);
}

async function checkStop(page) {
  await open(page);
  await start(page, `SELECT 77 AS n\nGO\n${insertWaitInsert}\nGO\nINSERT kept VALUES (3)`);
  await waiting(page);
  await stop(page);
  const said = await report(page);
  assert.match(said, /cancelled at line 4: WAITFOR.*after that did not run/s);
  assert.deepEqual(said.match(/Committed.*/g), ["Committed at line 3: INSERT kept VALUES (1)"]);
  await page.getByRole("cell", { name: "77", exact: true }).waitFor();
  await shoot(page, "editor-stopped");
  assert.equal(rowsIn("kept"), 1);
}

async function checkStopInProcedure(page) {
  await open(page);
  sql(`CREATE PROCEDURE fill AS ${insertWaitInsert}`);
  await start(page, "\nEXEC fill");
  await waiting(page);
  await stop(page);
  assert.match(await report(page), /cancelled at line 2: EXEC fill.*Committed at line 2: EXEC fill/s);
}

async function checkKill(page) {
  await open(page);
  await start(page, insertWaitInsert);
  await waiting(page);
  const [session] = sql("SELECT session_id FROM sys.sixty_running_requests WHERE command LIKE 'WAITFOR%'").match(/SID[0-9]+/);
  sql(`KILL '${session}'`);
  assert.match(await report(page), /ended by KILL.*cancelled at line 2.*Committed at line 1/s);
}

async function checkLateStop(page) {
  await open(page);
  const stopHeard = page.waitForResponse("**/api/stop*");
  await page.route("**/api/sql*", async (route) => {
    const response = await route.fetch();
    await stop(page);
    await stopHeard;
    await route.fulfill({ response });
  });
  await start(page, "INSERT kept VALUES (1)");
  assert.match(await report(page), /finished before Stop reached it.*Committed at line 1/s);
  assert.equal(rowsIn("kept"), 1);
}

async function checkTransactions(page) {
  await open(page);
  const notice = page.getByText("A transaction is open.");
  await run(page, "BEGIN TRAN");
  assert.doesNotMatch(await run(page, "INSERT kept VALUES (1)"), /Committed/);
  await notice.waitFor();
  await shoot(page, "editor-transaction");
  await visit(page, "Tables");
  await visit(page, "Open transaction");
  assert.equal(rowsIn("kept"), 0);
  await button(page, "Commit").click();
  assert.match(await report(page), /Committed/);
  assert.equal(rowsIn("kept"), 1);

  for (const text of [
    "BEGIN TRAN; BEGIN TRAN; DELETE kept; COMMIT",
    "BEGIN TRAN; DELETE kept\nGO\nSELECT FROM\nGO\nCOMMIT",
    "SET IMPLICIT_TRANSACTIONS ON; DELETE kept; SET IMPLICIT_TRANSACTIONS OFF",
  ]) {
    assert.doesNotMatch(await run(page, text), /Committed/, text);
    await button(page, "Roll back").click();
    await report(page);
    assert.equal(await notice.count(), 0, text);
  }
  assert.match(await run(page, "SET XACT_ABORT ON; BEGIN TRAN; DELETE kept; SELECT 1 / 0; COMMIT"), /rolled back/);
  assert.equal(await notice.count(), 0);

  // A page that closes leaves no locks behind.
  const closing = await page.context().newPage();
  await closing.goto(`${link}#queries`);
  await run(closing, "BEGIN TRAN; DELETE kept");
  await closing.goto("about:blank");
  sql("SET LOCK_TIMEOUT 20000; UPDATE kept SET id = 2");
  assert.equal(rowsIn("kept WHERE id = 2"), 1);
}

async function checkReload(page) {
  await open(page);
  await start(page, insertWaitInsert);
  await waiting(page);
  await page.reload();
  assert.match(await report(page), /reloaded.*cancelled at line 2.*Committed at line 1/s);
  await shoot(page, "editor-reloaded");
  assert.equal(rowsIn("kept"), 1);
}

async function checkLostAnswers(page) {
  await open(page);
  const spoil = async (spoiler) => {
    await page.route("**/api/sql*", spoiler, { times: 1 });
    await start(page, "INSERT kept VALUES (1)");
    return report(page);
  };
  const afterRunning = (then) => (route) => route.fetch().then(() => then(route));
  assert.match(await spoil(afterRunning((route) => route.abort())), /does not answer.*Committed at line 1/s);
  assert.match(await spoil(afterRunning((route) => route.fulfill({ body: ' {"results":[' }))), /cut off.*Committed at line 1/s);
  assert.match(await spoil((route) => route.fulfill({ status: 502 })), /HTTP status 502.*not known whether/s);
  await shoot(page, "editor-unknown");
  assert.equal(rowsIn("kept"), 2);
}

async function checkUnknownCommit(page) {
  await open(page);
  const [session] = (await run(page, "BEGIN TRAN; INSERT kept VALUES (1); SELECT SESSION_ID() AS own")).match(/SID\d+/);
  await page.route("**/api/run*", (route) => route.fulfill({ json: { is_known: false, outcome: null } }));
  await page.route("**/api/sql*", async (route) => {
    await route.fetch();
    sql(`KILL '${session}'`);
    await route.abort();
  });
  await button(page, "Commit").click();
  assert.match(await page.getByRole("alert").innerText(), /may have committed/);
  assert.equal(rowsIn("kept"), 1);
}

async function checkCrowd(page) {
  await open(page);
  await run(page, "BEGIN TRAN; INSERT kept VALUES (1); DELETE kept");
  const crowd = Array.from({ length: 17 }, () => ask("/api/sql", token, { method: "POST", body: "DELETE kept" }));
  assert.equal((await Promise.race(crowd)).status, 429);
  const blocked = valueOf("SELECT MIN(request_id) FROM sys.dm_pdw_exec_requests WHERE command = 'DELETE kept' AND end_time IS NULL");
  assert.equal((await ask(`/api/cancel?request=${blocked}`, token, { method: "POST" })).status, 200);
  await button(page, "Commit").click();
  assert.match(await report(page), /Committed/);
  assert.equal((await Promise.all(crowd)).filter(({ text }) => text.includes('"finished"')).length, 15);
}

async function checkRunIds(page) {
  await open(page);
  const insert = { method: "POST", body: "INSERT kept VALUES (1)" };
  assert.equal((await ask("/api/sql?run=twice", token, insert)).status, 200);
  assert.equal((await ask("/api/sql?run=twice", token, insert)).status, 409);
  await ask("/api/stop?run=overtaken", token, { method: "POST" });
  assert.equal((await ask("/api/sql?run=overtaken", token, insert)).status, 409);
  const inChunks = { method: "POST", body: insert.body, headers: { "Transfer-Encoding": "chunked" } };
  assert.equal((await ask("/api/sql", token, inChunks)).status, 411);
  assert.equal(rowsIn("kept"), 1);
}

drive([checkStop, checkStopInProcedure, checkKill, checkLateStop, checkTransactions, checkReload, checkLostAnswers,
  checkUnknownCommit, checkCrowd, checkRunIds]);
