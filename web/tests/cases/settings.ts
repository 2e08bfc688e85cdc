// The page never loses what was typed into the settings.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { stringify } from "yaml";
import { company } from "../clusters";
import { secret } from "../inputs";
import type { Tab } from "../tab";

export function settingsTests(tab: Tab): void {
  test("a tick changes one name, or says why it cannot", async () => {
    await tab.page.click("#presets summary");
    const names = readdirSync(new URL("../../../presets", import.meta.url)).map((name) => name.replace(".yaml", ""));
    assert.deepEqual(await tab.texts("#presets label span"), names);
    assert.match(await tab.text("#presets"), /A preset is a .* istio Istio: .+?\./);

    const settings = "presets:\n  # Only here.\n  - {name: flux, namespaces: [a]}\n  - &k karmada\n  # - istio\n";
    await tab.fill("#settings", settings);
    for (const name of ["flux", "karmada"]) {
      await tab.page.click(`#presets [value="${name}"]`);
      assert.ok((await tab.text("#presets-problem")).startsWith(`Change ${name} in the text`));
      assert.ok(await tab.page.$(`#presets [value="${name}"]:checked`));
    }
    await tab.page.click('#presets [value="linkerd"]');
    assert.equal(await tab.value("#settings"), settings.replace("karmada\n", "karmada\n  - linkerd\n"));
    await tab.page.click('#presets [value="linkerd"]');
    assert.equal(await tab.value("#settings"), settings);
  });

  test("a refused setting or namespace leaves no verdict, and has its error beside it", async () => {
    await tab.page.setViewport({ width: 390, height: 800 });
    await tab.page.type("#settings", "presets: [cosystack]");
    assert.equal(await tab.summary(), "Nothing was checked.");
    assert.match(await tab.text("#settings + .notice"), /^presets\[0\]: unknown preset/);
    assert.ok(await tab.isInView("#settings-problem"));
    assert.deepEqual(await tab.texts("#findings"), []);

    await tab.fill("#settings", "exposed: [{namespaces: [shop]}]");
    await tab.fill("#manifests", stringify(secret({ name: "a" }, { key: "-----BEGIN PRIVATE KEY-----" })));
    await tab.fill("#namespace", " shop ");
    assert.equal(await tab.summary(), "1 object checked: 1 denial, 0 warnings");
    await tab.fill("#namespace", "Shop");
    assert.equal(await tab.summary(), "Nothing was checked.");
    assert.match(await tab.text("#namespace-problem"), /^Write a Kubernetes name/);
  });

  test("a written contract can be undone, and a reload asks first", async () => {
    const typed = "presets: [] # ours\n";
    await tab.page.type("#settings", typed);
    await tab.open(await company());
    await tab.summary();
    await tab.page.click("#write");
    await tab.page.waitForSelector("#use");
    const contract = await tab.value("#contract");
    assert.match(contract, /^warnOnly: true$.*^custody:.*corp-ca/ms);
    await tab.page.click("#use");
    assert.equal(await tab.value("#settings"), contract);
    assert.match(await tab.summary(), /checked: 0 denials/);
    await tab.page.click("#undo");
    assert.equal(await tab.value("#settings"), typed);

    // Not every browser shows the question to a driver, so the test sees whether the page asks for it.
    const isLeft = await tab.page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
    assert.equal(isLeft, false);
  });
}
