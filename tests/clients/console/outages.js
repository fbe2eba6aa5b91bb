// The page shows a standby, a node that is lost and a warehouse that is frozen.
const assert = require("node:assert/strict");
const { readFileSync, writeFileSync } = require("node:fs");
const { button, command, data, drive, link, run, shoot } = require("./support");

const pidOf = (name) => JSON.parse(command("status", "--format", "json")).nodes.find((node) => node.name === name).pid;
const stateIs = (page, state) => page.getByRole("navigation").getByText(state, { exact: true }).waitFor({ timeout: 60_000 });

async function checkStandby(page) {
  await page.goto(link);
  await page.getByText("A standby is ready on").waitFor();
  await shoot(page, "live-standby");
}

async function checkLostNode(page) {
  await page.goto(link);
  await stateIs(page, "running");
  // Without its key, the node cannot start again.
  const key = `${data}/compute2.key`;
  const secret = readFileSync(key);
  writeFileSync(key, "damaged");
  process.kill(pidOf("compute2"), "SIGKILL");
  await page.locator(".down", { hasText: /compute2 Lost/ }).waitFor();
  await page.getByText(/The node compute2 is not answering.*Look at its process/).waitFor();
  await page.getByText("3 of 4").waitFor();
  assert.equal(await page.getByRole("navigation").getByText("running").count(), 0);
  await shoot(page, "live-lost");
  writeFileSync(key, secret);
  await stateIs(page, "running");

  process.kill(pidOf("compute3"), "SIGKILL");
  await page.getByText("The node compute3 was lost just now, and has been started again.").waitFor();
}

async function checkFrozen(page) {
  await page.goto(link);
  await stateIs(page, "running");
  const control = pidOf("control");
  process.kill(control, "SIGSTOP");
  try {
    await stateIs(page, "not answering");
    await page.getByRole("alert").getByText(/What you see is from \d+ s ago/).waitFor();
    await shoot(page, "live-frozen");
  } finally {
    process.kill(control, "SIGCONT");
  }
  await stateIs(page, "running");
  await page.getByRole("img", { name: "Chart of Mean and Deepest mailbox, with a gap" }).waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  await shoot(page, "live-gap");
}

async function checkLostSession(page) {
  await page.goto(`${link}#queries`);
  const [session] = (await run(page, "BEGIN TRAN; SELECT SESSION_ID() AS own")).match(/SID\d+/);
  command("sql", "-q", `KILL '${session}'`);
  await page.getByRole("alert").getByText("its open transaction was rolled back").waitFor();
  assert(await button(page, "Run").isDisabled());
  await button(page, "Start a new session").click();
  assert.match(await run(page, "PRINT CONCAT('depth ', @@TRANCOUNT)"), /depth 0/);
}

drive(process.argv.at(-1) === "standby" ? [checkStandby] : [checkLostNode, checkFrozen, checkLostSession]);
