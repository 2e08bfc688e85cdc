import assert from "node:assert/strict";
import { test } from "node:test";
import { stringify } from "yaml";
import { file, leak, secret } from "../inputs";
import type { Tab } from "../tab";

const clean = (name: string): string => stringify(secret({ name }));
const TAB_ON_LINE_5 = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: b\n\tnamespace: b\n";

export function fileTests(tab: Tab): void {
  test("an error names its file and that file's line, and the summary claims no zero", async () => {
    await tab.open(file("a.yaml", clean("a")), file("b.yaml", TAB_ON_LINE_5), file("c.yaml", clean("c")));
    assert.equal(await tab.summary(), "Incomplete: 1 file could not be read in full.");
    assert.match(await tab.text("#errors"), /^b\.yaml, line 5: /);

    await tab.open(file("empty.yaml", ""), file("picture.png", Buffer.from([0x89, 0, 0, 0xff, 0])));
    assert.equal(await tab.summary(), "Incomplete: 3 files could not be read in full.");
    assert.match(await tab.text("#errors"), /picture\.png.*is not text.*empty\.yaml: is empty/);
  });

  test("a JSON stream is checked after a YAML file, here in UTF-16", async () => {
    const stream = `${JSON.stringify(leak("b"))}\n${JSON.stringify(leak("c"))}\n`;
    await tab.open(file("a.yaml", Buffer.from(`\ufeff${stringify(leak("a"))}`, "utf16le")), file("b.json", stream));
    assert.equal(await tab.summary(), "3 objects checked: 3 denials, 0 warnings");
    assert.match(
      await tab.text("#findings"),
      /default\/a Secret in a\.yaml, line 8.*default\/c Secret in b\.json, line 2/,
    );
  });

  test("a file that is chosen again is read again", async () => {
    await tab.open(file("a.yaml", clean("a")));
    assert.equal(await tab.summary(), "1 object checked: 0 denials, 0 warnings");
    // A browser tells the page nothing if the chooser still holds the same file.
    assert.equal(await tab.value("#files"), "");
    await tab.open(file("a.yaml", stringify(leak("a"))));
    assert.equal(await tab.summary(), "1 object checked: 1 denial, 0 warnings");
  });

  test("typed text stays when files are opened, dropped and removed", async () => {
    const typed = stringify(leak("typed"));
    await tab.fill("#manifests", typed);
    await tab.open(file("a.yaml", clean("a")));
    await tab.page.evaluate(
      (text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.yaml"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      },
      stringify(leak("dropped")),
    );
    await tab.page.waitForSelector('[aria-label="Remove dropped.yaml"]');
    assert.equal(await tab.summary(), "3 objects checked: 2 denials, 0 warnings");
    await tab.page.click('[aria-label="Remove dropped.yaml"]');
    assert.equal(await tab.summary(), "2 objects checked: 1 denial, 0 warnings");
    assert.equal(await tab.value("#manifests"), typed);
  });
}
