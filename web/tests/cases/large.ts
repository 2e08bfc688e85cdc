import assert from "node:assert/strict";
import { test } from "node:test";
import { manyLeaves, shapes } from "../clusters";
import { file, leak, list, secret } from "../inputs";
import type { Tab } from "../tab";

export function largeInputTests(tab: Tab): void {
  test("of 2,000 Secrets the first to expire is on top and in the picture, and typing goes on meanwhile", async () => {
    const rows = (): Promise<string[]> => tab.texts("#inventory tbody tr");
    // With the page's own WebAssembly gone, only a worker can check.
    await tab.page.evaluate("delete window.WebAssembly");
    await tab.open(await manyLeaves());
    await tab.page.type("#settings", "# hi");
    assert.match(await tab.value("#settings"), /# hi/);
    await tab.fill("#settings", "presets: []");
    assert.match(await tab.summary(), /^2,000 objects checked: 0 denials/);

    assert.match((await rows())[0] ?? "", /^leaf-1700 .* shop\/shop-ca .* expires in 3 days /);
    await tab.page.click("#inventory .next");
    assert.equal(await tab.text("#inventory .range"), "21–40 of 2,000");
    await tab.press("#inventory th button", "Expires");
    assert.match((await rows())[0] ?? "", /^shop-ca /);

    const titles = (): Promise<string[]> => tab.texts("#signers .box span:first-child");
    assert.match((await titles()).join(), /^shop-ca,leaf-1700,leaf-\d+,leaf-\d+,1,996 more leaves$/);
    await tab.press("#signers .box", "1,996 more leaves");
    assert.equal((await titles()).at(-1), "1,946 more leaves");
    await tab.fill("#inventory input", "LEAF-1234");
    assert.equal(await tab.text("#inventory .range"), "1–1 of 1 (1,999 filtered out)");
    await tab.press("#inventory td button", "leaf-1234");
    assert.equal(await tab.text("#chosen h2"), "leaf-1234");
    assert.ok(await tab.isInView("#chosen h2"));

    // Other manifests start with no filter, and a filter finds the words that a row shows.
    await tab.page.click('[aria-label="Remove leaves.json"]');
    await tab.open(await shapes());
    await tab.summary();
    assert.equal(await tab.value("#inventory input"), "");
    await tab.fill("#inventory input", "expired");
    assert.match((await rows()).join("\n"), /^twin .*$/);
  });

  test("one denial stands above 600 warnings", async () => {
    const half = { "tls.crt": "", "tls.key": "not a key" };
    const warned = Array.from({ length: 600 }, (_, at) => ({
      ...secret({ name: `a-${at}`, namespace: "a" }, half),
      type: "kubernetes.io/tls",
    }));
    await tab.fill("#settings", "rules: {invalid-pem: warn, unusable-certificate: 'off'}");
    await tab.open(file("many.json", list([...warned, leak("z")])));
    assert.equal(await tab.summary(), "601 objects checked: 1 denial, 600 warnings");
    assert.match((await tab.texts("#findings tbody tr"))[0] ?? "", /^deny exposed-key tenant-a\/z /);
  });
}
