// Drives dist/ in headless Chromium. CHROMIUM names another browser, and SCREENSHOT a file to save one to.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

const EXAMPLE = "5 objects checked: 2 denials, 0 warnings";
const leak = (name) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: "${name}"\n  labels: {apps.cozystack.io/user-secret: "true"}
stringData: {"${name}": "-----BEGIN PRIVATE KEY-----"}\n`;

async function open() {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(new URL("dist/index.html", import.meta.url).href);
  await says(page, EXAMPLE);
  return page;
}

const says = (page, text) => page.getByRole("status").filter({ hasText: text }).waitFor();

test("it opens on an example, with findings, an inventory and labels", async () => {
  const page = await open();
  assert.match(await page.innerText("#findings"), /kafka-demo-clients-ca[^]*\[exposed-key\] data\.ca\.key/);
  assert.match(await page.innerText("#inventory"), /nats-demo-tls\s+leaf\s+cert-manager\s+tenant-acme\/nats-demo-ca/);
  assert.match(await page.innerText("#labels"), /\+ internal\.cozystack\.io\/tenant-ca=true/);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test("it works by keyboard", async () => {
  const page = await open();
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Space"]) await page.keyboard.press(key);
  await says(page, "0 denials");
  assert.equal(await page.inputValue("#settings"), "presets: []\n");
});

test("it shows text as text, and makes no request", async () => {
  const page = await open();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.fill("#manifests", leak("<img src=x><b>bold</b>"));
  await says(page, "1 object checked: 1 denial");
  assert.match(await page.innerText("#findings"), /<img src=x><b>bold<\/b>/);
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.deepEqual(requests, []);
  // Even an address that needs no network is refused.
  assert.equal(await page.evaluate(() => fetch("data:,x").then(() => "fetched", () => "refused")), "refused");
});

test("it reads opened and dropped files", async () => {
  const page = await open();
  await page.setInputFiles("#files", [
    { name: "a.yaml", mimeType: "text/yaml", buffer: Buffer.from(`\ufeff${leak("a")}`, "utf16le") },
    { name: "b.yaml", mimeType: "text/yaml", buffer: Buffer.from(leak("b")) },
  ]);
  await says(page, "2 objects checked: 2 denials");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "c.yaml"));
    return transfer;
  }, leak("dropped"));
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await says(page, "1 object checked");
  assert.match(await page.innerText("#findings"), /default\/dropped/);
});

test("it follows the settings, and names what it cannot read", async () => {
  const page = await open();
  await page.fill("#settings", "warnOnly: true");
  await says(page, "0 denials, 2 warnings");
  await page.fill("#manifests", 'a: b\nc: "d" e');
  await says(page, "Nothing to check");
  assert.match(await page.innerText("#errors"), /^Line 2: is not valid YAML/);
  await page.fill("#settings", "presets: [cosystack]");
  await says(page, "Nothing was checked");
  assert.match(await page.innerText("#errors"), /^Settings: presets\[0\]: unknown preset/);
});
