// Each token opens only what it is for, and a login leaves nothing behind.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { ask, button, data, drive, link, origin, run, shoot, signIn, sql, textIn, token, visit } = require("./support");

const statusOf = async (...request) => (await ask(...request)).status;
const post = (body) => ({ method: "POST", body });
const byName = { headers: { Host: "warehouse.example:8060" } };
const tokenIn = (page) => page.evaluate(() => sessionStorage.token);

async function checkGuards() {
  for (const path of ["/", "/?token=wrong", "/api/live", "/api/run", "/metrics"]) assert.equal(await statusOf(path, ""), 401);
  for (const path of ["/api/sql", "/api/stop", "/api/upload"]) assert.equal(await statusOf(path, "", post()), 401);
  assert.equal(await statusOf("/api/live", token, byName), 403);
  assert.equal(await statusOf("/api/sql", token, { method: "POST", headers: { Origin: "http://elsewhere.example" } }), 403);
}

async function checkMetricsToken() {
  const scraper = readFileSync(`${data}/metrics.token`, "utf8").trim();
  const { text } = await ask("/metrics", scraper, byName);
  for (const line of text.trimEnd().split("\n")) assert.match(line, /^(# (HELP|TYPE) .+|sixty_\w+(\{(\w+="\w+",?)+\})? \d+)$/);
  assert.equal(text.match(/^sixty_mailbox_depth\{role="distribution"/gm).length, 61);
  assert.equal(await statusOf("/metrics", "wrong", byName), 403);
  assert.equal(await statusOf("/api/live", scraper, byName), 403);
  for (const path of [`/?token=${scraper}`, "/api/live", "/api/run"]) assert.equal(await statusOf(path, scraper), 401);
  for (const path of ["/api/sql", "/api/watch", "/api/stop", "/metrics"]) {
    assert.equal(await statusOf(path, scraper, post("SELECT 1")), 401);
  }
}

async function checkRights(page) {
  sql(`CREATE TABLE visits (id int); CREATE TABLE wages (id int);
    CREATE LOGIN ann WITH PASSWORD = 'hunter two'; CREATE USER ann; GRANT SELECT ON visits TO ann`);
  await page.goto(`${origin}/#tables`);
  await signIn(page, "ann", "wrong");
  await page.getByText("Login failed").waitFor();
  await signIn(page, "ann", "hunter two");
  await page.getByRole("link", { name: "dbo.visits" }).waitFor();
  assert.equal(await page.getByRole("link", { name: "dbo.wages" }).count(), 0);
  const anns = await tokenIn(page);
  assert.match((await ask("/api/sql", anns, post("DELETE visits"))).text, /Error 229/);
  assert.match((await ask("/api/watch", anns, post("SELECT * FROM visits"))).text, /only system views/);
  assert.equal(await statusOf("/metrics", anns), 403);
  await ask("/api/sql?run=sas", token, post("INSERT wages VALUES (1)"));
  assert.deepEqual(JSON.parse((await ask("/api/run?run=sas", anns)).text), { is_known: false, outcome: null });

  const sas = JSON.parse((await ask("/api/sign-in?user=sa&password=correct+horse", "", post())).text);
  for (const each of [anns, sas]) {
    const { status, text } = await ask("/api/live", each);
    assert.equal(status, 200);
    assert(!text.includes(token));
  }
}

/** `enter` and `leave` are the first login's. */
async function checkNothingIsLeft(page, enter, leave) {
  await enter();
  await visit(page, "Queries");
  await page.getByLabel("Database").selectOption("master");
  await run(page, "SELECT 'private' AS note");
  await leave();
  await page.getByLabel("Password").waitFor();
  assert.deepEqual(await page.evaluate(() => [sessionStorage.length, localStorage.length]), [0, 0]);
  await signIn(page, "bob", "the next one");
  await visit(page, "Queries");
  assert.equal(await textIn(page), "");
  await page.getByText("in warehouse").waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /private/);
}

const asAnn = (page) => () => page.goto(origin).then(() => signIn(page, "ann", "hunter two"));

async function checkSignOut(page) {
  sql("CREATE LOGIN bob WITH PASSWORD = 'the next one'; CREATE USER bob");
  await checkNothingIsLeft(page, asAnn(page), async () => {
    const anns = await tokenIn(page);
    await button(page, "Sign out").click();
    await page.getByLabel("Password").waitFor();
    assert.equal(await statusOf("/api/live", anns), 401);
    await page.goBack();
  });
}

const checkExpiry = (page) => checkNothingIsLeft(page, asAnn(page), () => sql("ALTER LOGIN ann WITH PASSWORD = 'another'"));
const checkLinkThenLogin = (page) => checkNothingIsLeft(page, () => page.goto(link), () => button(page, "Sign out").click());

async function checkReturn(page) {
  await page.goto(`${origin}/#queries?database=warehouse`);
  await signIn(page, "bob", "the next one");
  await page.getByText("Signed in as bob").waitFor();
  await run(page, "SELECT 'half written'");
  const place = page.url();
  sql("ALTER LOGIN bob WITH PASSWORD = 'a newer one'");
  assert.match(await page.getByRole("alert").innerText(), /sign-in has ended, because the login bob was changed/);
  await shoot(page, "sign-in-ended");
  await signIn(page, "bob", "a newer one");
  assert.equal(await textIn(page), "SELECT 'half written'");
  assert.equal(page.url(), place);

  const bobs = await tokenIn(page);
  await page.goto(`${link}#queries`);
  await page.getByText("Signed in as sa").waitFor();
  assert.equal(await textIn(page), "");
  assert(!page.url().includes(token));
  assert.equal(await statusOf("/api/live", bobs), 401);
}

drive([checkGuards, checkMetricsToken, checkRights, checkSignOut, checkExpiry, checkLinkThenLogin, checkReturn]);
