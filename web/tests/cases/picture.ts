// The picture is true.
import assert from "node:assert/strict";
import { test } from "node:test";
import { company, manyCas, shapes } from "../clusters";
import type { Tab } from "../tab";

export function pictureTests(tab: Tab): void {
  test("every arrow comes from the real signer, and roots of one name are told apart", async () => {
    await tab.open(await shapes());
    await tab.summary();
    const chain = [1, 2, 3, 4, 5, 6, 7, 8, 9, 11].map((level) => `chain-${level} --> chain-${level + 1}`);
    const arrows = await tab.arrows();
    const ring = arrows.find((arrow) => /^ring-(a --> ring-b|b --> ring-a)$/.test(arrow));
    assert.deepEqual(arrows.sort(), [...chain, ring, "absent ..> orphan", "chain-1 ..> wanted"].sort());
    const boxes = await tab.text("#signers .box");
    assert.match(boxes, /^chain-11 .* signed by chain-10$/m);
    assert.match(boxes, /^ring-. .* signed by ring-.$/m);
    assert.match(boxes, /^wanted CA · Certificate chain\/wanted requested/m);

    const twins = boxes.split("\n").filter((box) => box.startsWith("twin "));
    assert.match(twins.join("\n"), /expired 1 day ago\n.*expires in 9 years$/);
    for (const twin of twins) {
      await tab.choose(twin);
      assert.ok((await tab.text("#facts")).includes(/sha256:\S+/.exec(twin)?.[0] ?? "no pin"));
      assert.deepEqual(await tab.texts('.box[aria-pressed="true"]'), [twin]);
    }
  });

  test("sixty CAs of one name each have a tree, once the stack is open", async () => {
    await tab.open(await manyCas());
    await tab.summary();
    assert.match(await tab.text("#signers .box.is-warn"), /^db CA · team-59\/db-ca .* has a copy elsewhere$/);
    await tab.press("#signers .stack", "20 more CAs");
    assert.deepEqual(await tab.texts("#signers .stack"), []);
    assert.match(await tab.text(".box:focus"), /^db CA · team-/);
    const trees = await tab.texts(".forest > li");
    assert.equal(trees.filter((tree) => /^db CA · team-(\d+)\/db-ca .* db-\1 Leaf/.test(tree)).length, 60);
  });

  test("outages stand on their edges, and a chosen key says what trusts it and what breaks", async () => {
    await tab.open(await company());
    await tab.summary();
    assert.deepEqual((await tab.arrows()).sort(), [
      "Corp CA --> web.example",
      "Corp CA --untrusted-certificate> ConfigMap shop/earlier",
      "Corp Root --> Corp CA",
      "Earlier CA --stale-certificate> api.example",
      "web.example --wrong-name> Ingress shop/web",
    ]);
    await tab.choose("Corp Root");
    assert.match(await tab.text("#who-can"), /does not have its private key/);
    assert.match(await tab.text("#trust"), /ConfigMap argocd\/trust.* ConfigMap shop\/trust/);
    assert.ok(await tab.isInView("#trust"));
    await tab.choose("Corp CA");
    const steps = await tab.page.$eval("#rotation", ({ textContent }) => textContent);
    assert.match(steps, /shop\/web-tls.*Pod shop\/web/);
    await tab.choose("web.example");
    assert.match(await tab.text("#users"), /Pod shop\/web/);
    assert.match(await tab.text("#its-findings"), /wrong-name on Ingress shop\/web/);
  });

  test("of four quick choices the worker is asked only the first and the last", async () => {
    // The worker's answers are held back, as on a large dump.
    await tab.page.evaluate(`{
      const post = Worker.prototype.postMessage;
      window.held = [];
      Worker.prototype.postMessage = function (...message) { held.push(() => post.apply(this, message)); };
      window.release = () => { Worker.prototype.postMessage = function (...message) { held.push(0); post.apply(this, message); }; held[0](); };
    }`);
    await tab.press("#signers button", "cert-manager/corp-root");
    await tab.page.waitForFunction("held.length === 1");
    for (const name of ["cert-manager/corp-ca", "bank/db-ca", "linkerd/linkerd-identity-issuer"]) {
      await tab.press("#signers button", name);
    }
    await tab.page.evaluate("release()");
    assert.match(await tab.text("#trust"), /ConfigMap linkerd\/linkerd-identity-trust-roots/);
    assert.equal(await tab.page.evaluate("held.length"), 2);
  });
}
