// A file that is dropped on the page goes through the loader.
const assert = require("node:assert/strict");
const { readdirSync, readFileSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { gzipSync } = require("node:zlib");
const { ask, button, data, drive, link, markup, origin, rowsIn, shoot, signIn, sql, token, valueOf } = require("./support");

const post = { method: "POST" };

async function drop(page, name, text) {
  await page.getByText("Signed in as").waitFor();
  const dataTransfer = await page.evaluateHandle(([fileName, content]) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([content], fileName));
    return dragged;
  }, [name, text]);
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

async function checkNewTable(page) {
  await page.goto(link);
  await drop(page, "shop sales.csv", `\ufeffid;sold;price;note\r\n1;2024-01-31;2,5;${markup}\r\n2;2024-02-01;1.234,5;é\r\n`);
  const columns = page.getByLabel("Its columns");
  assert.match(await columns.inputValue(), /id\]? int.*sold\]? date.*price\]? decimal.*note\]? n?varchar/s);
  await shoot(page, "upload-types");
  await button(page, "Load").click();
  await page.getByRole("link", { name: "shop sales" }).click();
  await page.getByRole("cell", { name: markup, exact: true }).waitFor();
  assert.equal(Number(valueOf("SELECT SUM(price) FROM [shop sales]")), 1237);
}

async function checkRejects(page) {
  sql("CREATE TABLE counts (id int, n int)");
  await page.goto(link);
  await drop(page, "counts.csv", `id,n\n1,1\n2,${markup}\n3,3\n`);
  await page.getByLabel("The table is").selectOption("there already");
  await button(page, "Load").click();
  const refusal = await page.getByRole("alert").innerText();
  assert.match(refusal, /counts\.csv.*line 3/is);
  assert(!refusal.includes(data));
  assert.equal(rowsIn("counts"), 0);

  await page.getByLabel("Bad rows to tolerate").fill("5");
  await button(page, "Load").click();
  await page.getByText(/Loaded 2 rows into .*counts, and rejected 1/).waitFor();
  await page.locator("pre", { hasText: `2,${markup}` }).waitFor();
  await shoot(page, "upload-rejects");
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Download the rejected rows").click()]);
  assert(readFileSync(await saved.path(), "utf8").includes(`2,${markup}`));
}

async function checkAmbiguity(page) {
  await page.goto(link);
  await drop(page, "days.csv", "day,n\n01/02/2024,1\n03/04/2024,2\n");
  assert.match(await page.getByRole("alert").innerText(), /--date-order/);
  await page.getByLabel("Order of dates").selectOption("dmy");
  await button(page, "Load").click();
  await page.getByText("Loaded 2 rows").waitFor();
  assert.equal(valueOf("SELECT MIN(day) FROM days"), "2024-02-01");
}

// It is more than one piece, and the warehouse's disks are slow.
async function checkProgress(page) {
  const path = join(dirname(data), "large.csv.gz");
  const rows = Array.from({ length: 600_000 }, (_, i) => `7,${Math.imul(i, 2654435761)}\n`);
  writeFileSync(path, gzipSync(`shop,n\n${rows.join("")}`, { level: 0 }));
  sql("CREATE TABLE large (shop int, n int) WITH (DISTRIBUTION = HASH(shop))");
  await page.goto(link);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Load a file").press("Enter")]);
  await chooser.setFiles(path);
  await page.getByLabel("The table is").selectOption("there already");
  await button(page, "Load").click();
  await page.getByText(/Loading… \d+%, about .* left/).waitFor();
  await shoot(page, "upload-progress");
  await button(page, "Stop").click();
  assert.match(await page.getByRole("alert").innerText(), /cancelled/);
  assert.equal(rowsIn("large"), 0);
  const ended = page.waitForResponse("**/api/upload/end*");
  await button(page, "Close").click();
  await ended;
  assert(!readdirSync(`${data}/run/console`, { recursive: true }).some((name) => name.includes("large")));
}

async function checkRights(page) {
  sql("CREATE LOGIN ann WITH PASSWORD = 'hunter two'; CREATE USER ann; GRANT SELECT ON counts TO ann");
  await page.goto(origin);
  await signIn(page, "ann", "hunter two");
  await drop(page, "counts.csv", "id,n\n9,9\n");
  await page.getByLabel("The table is").selectOption("there already");
  await button(page, "Load").click();
  assert.match(await page.getByRole("alert").innerText(), /permission/);
  assert.equal(rowsIn("counts"), 2);

  const id = JSON.parse((await ask("/api/upload?name=../../escaped&size=0", token, post)).text);
  assert.deepEqual(readdirSync(`${data}/run/console/${id}/file`), ["file.._.._escaped"]);
  assert.equal((await ask(`/api/upload/types?id=${id}`, await page.evaluate(() => sessionStorage.token), post)).status, 404);
  assert.equal((await ask(`/api/upload?name=huge&size=${2 ** 52}`, token, post)).status, 413);
}

drive([checkNewTable, checkRejects, checkAmbiguity, checkProgress, checkRights]);
