// The result comes first, at any width and by keyboard, in the page's own words.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stringify } from "yaml";
import { shapes } from "../clusters";
import { file, leak, list } from "../inputs";
import { ca, tls } from "../pki";
import { REFUSED_ADDRESS, type Tab } from "../tab";

/** A module whose start function traps, as the core does when it runs out of memory. */
const TRAP = "[0,97,115,109,1,0,0,0,1,4,1,96,0,0,3,2,1,0,8,1,0,10,5,1,3,0,0,11]";

export function pageTests(tab: Tab): void {
  test("at 390 px the result is on top, an answer comes into view, and nothing is wider than the screen", async () => {
    const tooWide = (): Promise<string[]> =>
      tab.page.$$eval("html, #signers, .box, #chosen", (all) =>
        all
          .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
          .map(({ outerHTML }) => outerHTML.slice(0, 200)),
      );
    await tab.page.setViewport({ width: 390, height: 800 });
    assert.ok(await tab.isInView("#summary"));
    await tab.open(await shapes(), file(`${"f".repeat(200)}.yaml`, stringify(leak("n".repeat(250), "k".repeat(250)))));
    await tab.summary();
    await tab.choose("chain-10");
    assert.ok(await tab.isInView("#who-can"));
    assert.deepEqual(await tooWide(), []);
    await tab.page.keyboard.press("Escape");
    for (let presses = 0; presses < 8; presses++) await tab.page.keyboard.press("ArrowUp");
    assert.ok(await tab.isInView(".box:focus"));
  });

  test("the keyboard reaches the result first, then a key's answer, and the presets", async () => {
    const { keyboard } = tab.page;
    await tab.tabTo("a");
    assert.equal(await tab.text(":focus"), "Who signs whom");
    await keyboard.press("Enter");
    await keyboard.press("Tab");
    assert.match(await tab.text(".box:focus"), /cert-manager\/corp-root /);
    await keyboard.press("ArrowRight");
    await keyboard.press("Enter");
    assert.match(await tab.text("#who-can"), /Group\/helpdesk/);
    assert.match(await tab.text("#chosen:focus"), /Secret cert-manager\/corp-ca /);
    assert.ok(await tab.isInView("#who-can"));
    await keyboard.press("Escape");
    assert.match(await tab.text(".box:focus"), /cert-manager\/corp-ca /);

    await tab.page.focus("#settings");
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    await tab.tabTo('[value="cozystack"]');
    await keyboard.press(" ");
    assert.equal(await tab.value("#settings"), "presets: []\n");
  });

  test("its words name no flag and show no backtick", async () => {
    const words = (): Promise<string> => tab.page.$eval("main", ({ textContent }) => textContent);
    assert.match(await tab.text("#labels-section"), /the policy labels each object.*\+ pki-contract\/material=ca-key/);
    await tab.choose("cert-manager/corp-ca");
    assert.doesNotMatch(await words(), /`|\s--\w/);
    const sops = { ...leak("a"), sops: { mac: "ENC[AES256_GCM,data:a]" } };
    const files = { "comment.yaml": "# nothing\n", "table.txt": "NAME TYPE\na Opaque\n", "sops.yaml": stringify(sops) };
    const paths = Object.entries(files).map(([name, text]) => file(name, text));
    await tab.open(...paths, file("ca.json", list([tls("cert-manager/ca", await ca("alone"))])));
    assert.match(await tab.summary(), /^Incomplete: 2 files/);
    await tab.choose("alone");
    assert.match(await tab.text("#who-can"), /no bindings/);
    assert.doesNotMatch(await words(), /`|\s--\w/);
  });

  test("a crashed worker leaves no verdict behind, and another can try again", async () => {
    const crashes = [
      `Worker.prototype.postMessage = function (call) {
        call.argumentList[0].value = new WebAssembly.Module(new Uint8Array(${TRAP}));
        post.call(this, call);
      }`,
      `window.Worker = class extends Real {
        constructor() { super(URL.createObjectURL(new Blob(["throw new Error('${REFUSED_ADDRESS}')"]))); }
      }`,
    ];
    await tab.page.evaluate("window.Real = Worker; window.post = Worker.prototype.postMessage; 0");
    for (const [at, crash] of crashes.entries()) {
      await tab.page.evaluate(`${crash}; 0`);
      await tab.fill("#manifests", stringify(leak(`a-${at}`)));
      assert.equal(await tab.summary(), "Nothing was checked.");
      assert.match(await tab.text("#crash"), /^The checker stopped \(.*(unreachable|refused)/);
      assert.deepEqual(await tab.texts(".details"), []);
      await tab.page.evaluate("window.Worker = Real; Worker.prototype.postMessage = post; 0");
      await tab.press("#crash button", "Try again");
      assert.equal(await tab.summary(), "1 object checked: 1 denial, 0 warnings");
    }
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
