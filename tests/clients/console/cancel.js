// Cancel asks first, and ends the request that it was aimed at, or says why not.
const assert = require("node:assert/strict");
const { button, detach, drive, link, origin, shoot, signIn, sql, tabTo } = require("./support");

const stillRunning = () => sql("SELECT command FROM sys.sixty_running_requests WHERE command LIKE 'WAITFOR%'").match(/0\d:00/g);
const cancelIn = (page, name) => button(page.getByRole("row", { name }), "Cancel");

async function checkAim(page) {
  for (const hours of [1, 2, 3]) detach(`WAITFOR DELAY '0${hours}:00'`);
  await page.goto(link);
  await tabTo(page, cancelIn(page, /02:00/));
  // The choice that has the focus is the harmless one.
  for (const _ of [1, 2]) await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(stillRunning().length, 3);

  await cancelIn(page, /01:00/).click();
  assert.match(await page.getByRole("dialog").innerText(), /Cancel QID\d+\?.*started by sa.*01:00/s);
  await shoot(page, "live-cancel");
  const held = page.waitForRequest("**/api/cancel*");
  await page.route("**/api/cancel*", async (route) => {
    await page.getByRole("row", { name: /Cancelling.*01:00/ }).waitFor();
    await route.continue();
  });
  await button(page, "Cancel it").click();
  await held;
  await page.getByRole("row", { name: /01:00/ }).waitFor({ state: "detached" });
  assert.deepEqual(stillRunning().sort(), ["02:00", "03:00"]);
}

async function checkRefusal(page) {
  sql("CREATE LOGIN vic WITH PASSWORD = 'only looks'; GRANT VIEW SERVER STATE TO vic");
  await page.goto(origin);
  await signIn(page, "vic", "only looks");
  await cancelIn(page, /02:00/).click();
  await button(page, "Cancel it").click();
  assert.match(await page.getByRole("alert").innerText(), /Cancel of QID\d+ failed.*that you may end/);
  assert.equal(stillRunning().length, 2);
}

drive([checkAim, checkRefusal]);
