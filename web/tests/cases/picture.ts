import assert from "node:assert/strict";
import { test } from "node:test";
import type { Tab } from "../tab";

export function pictureTests(tab: Tab): void {
  test("the picture shows who signs whom, what expires soon, and who can reach a key", async () => {
    const boxes = await tab.text("#signers .box");
    assert.match(boxes, /^corp-ca CA · cert-manager .*signed by corp-root$/m);
    assert.match(boxes, /^\d+ leaves .*signed by corp-ca$/m);
    assert.match(await tab.text("#signers .box.is-bad"), /^nginx .* a key outside a Secret$/m);
    assert.match(await tab.text("#signers .box .warn"), /expires in \d+ days/);

    await tab.press("#signers .box", "linkerd-identity-issuer");
    assert.equal(await tab.text("#chosen h3"), "Who can reach linkerd/linkerd-identity-issuer");
    assert.match(
      await tab.text("#paths .box"),
      /^helpdesk Group · can get the key$.*^enters a Pod .* Deployment\/linkerd\/linkerd-identity$/ms,
    );
  });

  test("the picture, its paths and the presets work by keyboard", async () => {
    const { keyboard } = tab.page;
    await tab.tabTo(".skip");
    await keyboard.press("Enter");
    await tab.tabTo("#signers .box");
    assert.match(await tab.text(".box:focus"), /^corp-root /);
    await keyboard.press("ArrowRight");
    await keyboard.press("Enter");
    assert.equal(await tab.text("#chosen h3"), "Who can reach cert-manager/corp-ca");
    await tab.page.waitForSelector("#paths");
    await tab.tabTo("#reach summary");
    await keyboard.press("Enter");
    assert.match(await tab.text("#access tbody tr"), /^\S+ outsider \w+: .*Binding\//);

    await tab.page.focus("#settings");
    await tab.tabTo('[value="cozystack"]');
    await keyboard.press(" ");
    assert.equal(await tab.value("#settings"), "presets: []\n");
  });
}
