// What a person does on the review page. Arguments: the visit, the server's URL, a token, and the markup that the
// workspace holds. With INTENTC_SCREENSHOTS set to a folder, each view is saved there, wide and light, and narrow and dark.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const [visit, url, token, markup] = process.argv.slice(2);
const executablePath =
  process.env.CHROMIUM ??
  execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"]).toString().trim();
const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage();
page.setDefaultTimeout(90_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => request.url().startsWith(url) || faults.push(`fetched ${request.url()}`));
page.on("console", (message) => /Content Security/.test(message.text()) && faults.push(message.text()));

const named = (role, name) => page.getByRole(role, { name }).first();
const button = (name) => page.getByRole("button", { name, exact: true }).first();

/** Waits for a view that says `text`. It must hold no element of the markup, and fit a phone. */
async function see(view, text) {
  await page.locator("main[aria-busy=false]", { hasText: text }).waitFor();
  assert.equal(await page.locator("main img, main b").count(), 0, view);
  for (const [width, colorScheme] of [[375, "dark"], [1200, "light"]]) {
    await page.setViewportSize({ width, height: 700 });
    await page.emulateMedia({ colorScheme });
    assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= width, `${view} is wider than ${width}`);
    const folder = process.env.INTENTC_SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${view}-${colorScheme}.png`, fullPage: true });
  }
}

async function tabTo(target) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
    assert.ok(presses < 60, "Tab does not reach it");
    await page.keyboard.press("Tab");
  }
}

async function pressEnterOn(target) {
  await tabTo(target);
  await page.keyboard.press("Enter");
}

const visits = {
  async plans() {
    await see("inbox", markup);
    await pressEnterOn(named("link", /Refund order 4582/));
    await see("plan", "1 read, 2 writes");
    const first = await named("heading", /^Approve/).textContent();
    await page.getByLabel("Expires").selectOption("in an hour");
    await tabTo(page.getByLabel(/^reason of/));
    await page.keyboard.type("wrong_item");
    await pressEnterOn(button("Approve and run"));
    await see("unsent", "A value that you typed is not in this plan");
    await pressEnterOn(page.getByLabel(/^reason of/));
    await see("corrected", "reviewer corrected");
    assert.notEqual(await named("heading", /^Approve/).textContent(), first);
    await pressEnterOn(button("Approve and run"));
    await page.locator("header .badge", { hasText: "succeeded" }).waitFor();
    await see("run", "Approved by reviewer, until");

    await named("link", "Inbox").click();
    await named("link", /ticket/).click();
    await see("marked", markup);
    await page.getByLabel("Reason to reject").fill(markup);
    await button("Reject").click();
    await see("rejected", `Rejected by reviewer: ${markup}`);
    await named("link", "Runs").click();
    await see("runs", "1 of 2 writes: Refund order 4582 in full, for the reason wrong_item");
  },

  async questions() {
    await named("link", markup).click();
    await see("question", "Your answer");
    await page.getByLabel("Your answer").fill("cellar");
    await button("Answer").click();
    await button("Approve and run").click();
    await see("unknown", "Unknown outcome");
    await button("It took effect").click();
    await see("settled", "reviewer settled");
  },

  async requirements() {
    await see("inbox-documents", "Contracts");
    await named("link", /REQ-WEIGHT/).click();
    await see("requirement", "Changed since it was accepted");
    assert.ok((await page.locator("ins").textContent()).includes(markup));
    await button("Accept").click();
    await see("accepted", "by reviewer");
    await named("link", "specs/task-weight.spec.md").click();
    await see("contract", "Changed since it was accepted");
    await button("Accept").click();
    await see("checks", "by reviewer");
    await named("link", "Graph").click();
    await see("graph", "A solid arrow");
    await named("link", "Requirements").click();
    await see("requirements", "Liveness");
    await page.getByRole("searchbox").fill(markup);
    await button("Search").click();
    await see("search", "0 requirements");
  },
};

try {
  await page.goto(url);
  await see("sign-in", "Sign in");
  await page.goto(`${url}/#token=${token}`);
  await named("heading", "Inbox").waitFor();
  assert.ok(!page.url().includes(token));
  await visits[visit]();
  await named("link", "Inbox").click();
  await see("empty", "Nothing waits for you.");
  assert.deepEqual(faults, []);
} catch (error) {
  process.stderr.write(`The page says: ${await page.locator("main").innerText()}\n`);
  throw error;
} finally {
  await browser.close();
}
