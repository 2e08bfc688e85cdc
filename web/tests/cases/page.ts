import assert from "node:assert/strict";
import { test } from "node:test";
import { stringify } from "yaml";
import { file, leak } from "../inputs";
import { REFUSED_ADDRESS, type Tab } from "../tab";

export function pageTests(tab: Tab): void {
  test("it says that the first text is an example, and what labels are", async () => {
    assert.match(await tab.summary(), /^\d+ objects checked: /);
    assert.match(await tab.text("#example"), /^This is an example/);
    assert.match(await tab.text("#labels-section"), /the policy labels each object.*\+ pki-contract\/material=ca-key/);
    await tab.press("#example button", "clear it");
    assert.equal(await tab.summary(), "Nothing to check: open or paste manifests.");
    assert.deepEqual(await tab.texts("#example"), []);
  });

  test("at 390 px nothing is wider than the screen", async () => {
    const overflow = (): Promise<number> =>
      tab.page.$eval("html", ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth);
    await tab.page.setViewport({ width: 390, height: 800 });
    await tab.page.locator("#reach summary").click();
    assert.equal(await tab.page.evaluate(() => innerWidth), 390);
    assert.equal(await overflow(), 0);
    await tab.open(file(`${"f".repeat(200)}.yaml`, stringify(leak("n".repeat(250), "k".repeat(250)))));
    assert.match(await tab.summary(), /1 denial/);
    assert.equal(await overflow(), 0);
  });

  test("text from objects and file names stays text, and no connection is allowed", async () => {
    const markup = "<img src=x><b>bold";
    await tab.open(file(`${markup}\u202e.yaml`, stringify(leak("a", markup))));
    await tab.summary();
    assert.match(await tab.text("#findings"), /<img src=x><b>bold\\u\{202e\}\.yaml/);
    assert.deepEqual(await tab.texts("main img, main b"), []);
    // Even an address that needs no network is refused.
    assert.equal(
      await tab.page.evaluate(`fetch('${REFUSED_ADDRESS}').then(() => 'fetched', () => 'refused')`),
      "refused",
    );
  });
}
