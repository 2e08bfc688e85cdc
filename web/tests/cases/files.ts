// The page never loses or mixes the manifests that it was given.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stringify } from "yaml";
import { clean, file, leak, list, secret } from "../inputs";
import { leaf, tls } from "../pki";
import type { Tab } from "../tab";

const TAB_ON_LINE_5 = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: b\n\tnamespace: b\n";

export function fileTests(tab: Tab): void {
  test("an error names its file and that file's line, and the summary claims no zero", async () => {
    await tab.open(
      file("a.yaml", stringify(clean("a"))),
      file("b.yaml", TAB_ON_LINE_5),
      file("c.yaml", stringify(clean("c"))),
    );
    assert.equal(await tab.summary(), "Incomplete: 1 file could not be read in full.");
    assert.match(await tab.text("#errors"), /^b\.yaml, line 5: /);

    await tab.open(file("empty.yaml", ""), file("picture.png", Buffer.from([0x89, 0, 0, 0xff, 0])));
    assert.equal(await tab.summary(), "Incomplete: 3 files could not be read in full.");
    assert.match(await tab.text("#errors"), /empty\.yaml: is empty.*picture\.png.*is not text/);
  });

  test("a JSON stream is checked after a YAML file, here in UTF-16", async () => {
    const stream = `${JSON.stringify(leak("b"))}\n${JSON.stringify(leak("c"))}\n`;
    await tab.open(file("a.yaml", Buffer.from(`\ufeff${stringify(leak("a"))}`, "utf16le")), file("b.json", stream));
    assert.equal(await tab.summary(), "3 objects checked: 3 denials, 0 warnings");
    assert.match(
      await tab.text("#findings"),
      /tenant-a\/a Secret in a\.yaml, line 9.*tenant-a\/c Secret in b\.json, line 2/,
    );
  });

  test("two files of one name are both checked, and the very same file once", async () => {
    const [prod, dev] = [
      file("prod/secret.yaml", stringify(leak("a"))),
      file("dev/secret.yaml", stringify(clean("b"))),
    ];
    await tab.open(prod);
    // A browser tells the page nothing if the chooser still holds the same file.
    assert.equal(await tab.value("#files"), "");
    await tab.open(dev, prod);
    assert.equal(await tab.summary(), "2 objects checked: 1 denial, 0 warnings");
    assert.deepEqual(await tab.texts("#opened span"), ["secret.yaml", "secret.yaml (2)"]);
  });

  test("typed text stays when files are opened, dropped and removed", async () => {
    const typed = stringify(leak("typed"));
    await tab.fill("#manifests", typed);
    await tab.open(file("a.yaml", stringify(clean("a"))));
    await tab.drop(file("dropped.yaml", stringify(leak("dropped"))));
    assert.equal(await tab.summary(), "3 objects checked: 2 denials, 0 warnings");
    await tab.page.click('[aria-label="Remove dropped.yaml"]');
    assert.equal(await tab.summary(), "2 objects checked: 1 denial, 0 warnings");
    assert.equal(await tab.value("#manifests"), typed);
  });

  test("a long paste takes the place of the last, which can be had back", async () => {
    const filler = secret({ name: "filler", namespace: "a" }, { text: "word ".repeat(50_000) });
    await tab.paste(list([leak("a"), filler]));
    await tab.paste(list([clean("b"), filler]));
    assert.equal(await tab.summary(), "2 objects checked: 0 denials, 0 warnings");
    assert.equal(await tab.value("#manifests"), "");
    await tab.press("#opened button", "Keep both");
    assert.equal(await tab.summary(), "4 objects checked: 1 denial, 0 warnings");
  });

  test("nothing of the example gets into the user's manifests, date or contract", async () => {
    assert.match(await tab.text("#example"), /^This is an example/);
    assert.equal(await tab.value("#manifests"), "");
    await tab.page.click("#write");
    await tab.page.waitForFunction('document.querySelector("#contract").value.includes("corp-ca")');
    assert.deepEqual(await tab.texts("dialog .actions > *"), ["Close"]);
    await tab.page.keyboard.press("Escape");

    await tab.fill("#manifests", stringify(tls("shop/web", await leaf("web.example"))));
    assert.equal(await tab.summary(), "1 object checked: 0 denials, 0 warnings");
    assert.match(await tab.text("#inventory tbody"), /^web\.example .* expires in 36[45] days/);
    assert.deepEqual(await tab.texts("#example"), []);
  });
}
