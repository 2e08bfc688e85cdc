import assert from "node:assert/strict";
import { test } from "node:test";
import { file, largeDump, leak, list, secret } from "../inputs";
import type { Tab } from "../tab";

export function largeInputTests(tab: Tab): void {
  test("of 2,000 Secrets the first to expire is on top and in the picture, and typing goes on meanwhile", async () => {
    const rows = (): Promise<string[]> => tab.texts("#inventory tbody tr");
    // With the page's own WebAssembly gone, only a worker can check.
    await tab.page.evaluate("delete window.WebAssembly");
    await tab.open(await largeDump());
    await tab.page.type("#settings", "# hi");
    assert.equal(await tab.text("#summary"), "Checking…");
    assert.match(await tab.value("#settings"), /# hi/);
    await tab.fill("#settings", "presets: []");
    assert.match(await tab.summary(), /^2,000 objects checked: 0 denials/);

    assert.match((await rows())[0] ?? "", /^shop\/leaf-1700 .* shop\/shop-ca .* expires in 3 days$/);
    await tab.page.click("#inventory .next");
    assert.equal(await tab.text("#inventory .range"), "21–40 of 2,000");
    await tab.press("#inventory th button", "Expires");
    assert.match((await rows())[0] ?? "", /^shop\/shop-ca /);

    const titles = (): Promise<string[]> => tab.texts("#signers .box span:first-child");
    assert.deepEqual(await titles(), ["shop-ca", "leaf-1700", "1,998 leaves"]);
    await tab.press("#signers .box", "1,998 leaves");
    await tab.fill("#folded input", "LEAF-1234");
    assert.equal(await tab.text("#folded .range"), "1–1 of 1 (1,997 filtered out)");
    await tab.press("#folded td button", "leaf-1234");
    assert.deepEqual(await titles(), ["shop-ca", "leaf-1234", "leaf-1700", "1,997 leaves"]);
  });

  test("one denial stands above 600 warnings", async () => {
    const half = { "tls.crt": "", "tls.key": "not a key" };
    const warned = Array.from({ length: 600 }, (_, at) => ({
      ...secret({ name: `a-${at}` }, half),
      type: "kubernetes.io/tls",
    }));
    await tab.fill("#settings", "rules: {invalid-pem: warn, unusable-certificate: 'off'}");
    await tab.open(file("many.json", list([...warned, leak("z")])));
    assert.equal(await tab.summary(), "601 objects checked: 1 denial, 600 warnings");
    assert.match((await tab.texts("#findings tbody tr"))[0] ?? "", /^deny exposed-key default\/z /);
  });

  test("a long paste becomes a file, which keeps the text area quick", async () => {
    const pasted = list([leak("a"), secret({ name: "b" }, { text: "word ".repeat(50_000) })]);
    await tab.page.$eval(
      "#manifests",
      (area, text) => {
        const event = new Event("paste", { bubbles: true, cancelable: true });
        // Firefox empties the clipboard of an event that a script has made.
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        area.dispatchEvent(Object.assign(event, { clipboardData }));
      },
      pasted,
    );
    assert.equal(await tab.summary(), "2 objects checked: 1 denial, 0 warnings");
    assert.match(await tab.text("#opened"), /^pasted text /);
    assert.equal(await tab.value("#manifests"), "");
  });
}
