import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { stringify } from "yaml";
import { secret } from "../inputs";
import type { Tab } from "../tab";

/** Settings, and the same with `flux` ticked. */
const TICKED = [
  ['{"warnOnly":true}', '{"warnOnly":true,"presets":["cozystack","flux"]}\n'],
  ['{\n  "presets": []\n}\n', '{\n  "presets": [\n    "flux"\n  ]\n}\n'],
  ["---\nwarnOnly: true\n", "---\nwarnOnly: true\npresets: [cozystack, flux]\n"],
  ["# Our presets\npresets: [karmada] # for etcd\n", "# Our presets\npresets: [karmada, flux] # for etcd\n"],
  [
    "presets:\n  # Only here.\n  - name: hypershift\n    namespaces: [clusters-*]\n",
    "presets:\n  # Only here.\n  - name: hypershift\n    namespaces: [clusters-*]\n  - flux\n",
  ],
  ["# No presets yet\n", "# No presets yet\n\npresets: [cozystack, flux]\n"],
  ["", "presets: [cozystack, flux]\n"],
] as const;

export function settingsTests(tab: Tab): void {
  test("ticking a preset keeps JSON, `---`, comments and block lists", async () => {
    await tab.fill("#manifests", stringify(secret({ name: "a" })));
    for (const [before, after] of TICKED) {
      await tab.fill("#settings", before);
      await tab.page.click('#presets [value="flux"]');
      assert.equal(await tab.value("#settings"), after);
      assert.equal(await tab.summary(), "1 object checked: 0 denials, 0 warnings");
    }
    await tab.fill("#settings", "presets:\n  - {name: flux}\n  - karmada # for etcd\n");
    await tab.page.click('#presets [value="flux"]');
    assert.equal(await tab.value("#settings"), "presets:\n  - karmada # for etcd\n");
  });

  test("every preset has a box and a description", async () => {
    const names = readdirSync(new URL("../../../presets", import.meta.url)).map((name) => name.replace(".yaml", ""));
    assert.deepEqual(await tab.texts("#presets label span"), names);
    assert.match(await tab.text("#presets"), /A preset is a .* istio Istio: .+?\./);
  });

  test("refused settings leave no verdict behind", async () => {
    await tab.fill("#settings", "presets: [cosystack]");
    assert.equal(await tab.summary(), "Nothing was checked.");
    assert.match(await tab.text("#errors"), /^Settings: presets\[0\]: unknown preset/);
    assert.deepEqual(await tab.texts("#findings"), []);
  });

  test("a space around the default namespace clears no denial, and a wrong name is refused", async () => {
    await tab.fill("#settings", "exposed: [{namespaces: [shop]}]");
    await tab.fill("#manifests", stringify(secret({ name: "a" }, { key: "-----BEGIN PRIVATE KEY-----" })));
    await tab.fill("#namespace", " shop ");
    assert.equal(await tab.summary(), "1 object checked: 1 denial, 0 warnings");
    await tab.fill("#namespace", "Shop");
    assert.equal(await tab.summary(), "Nothing was checked.");
    assert.match(await tab.text("#errors"), /^Default namespace: /);
  });

  test("the button writes a contract, which finds more than the default one", async () => {
    assert.doesNotMatch(await tab.text("#findings"), /certificate-limit/);
    await tab.page.click("#write");
    await tab.page.waitForSelector("#use");
    const contract = await tab.value("#contract");
    assert.match(contract, /^warnOnly: true$.*^custody:.*corp-ca/ms);
    await tab.page.click("#use");
    assert.equal(await tab.value("#settings"), contract);
    assert.match(await tab.summary(), /checked: 0 denials/);
    assert.match(await tab.text("#findings"), /certificate-limit/);
    assert.ok(await tab.page.$('#presets [value="linkerd"]:checked'));
  });
}
