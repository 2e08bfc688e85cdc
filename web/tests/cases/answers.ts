// The page never says less than the command line.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import type { CheckAnswer, Holding, WhoCanAnswer } from "../../page/core/answers";
import { company } from "../clusters";
import { file, secret } from "../inputs";
import type { Tab } from "../tab";

const project = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

function cli(...words: string[]): string {
  const program = process.env.PKI_CONTRACT ?? project("target/debug/pki-contract");
  const { status, stdout, stderr, error } = spawnSync(program, words, { encoding: "utf8" });
  assert.ok(status === 0 || status === 1, `${program}: ${error ?? stderr}`);
  return stdout;
}

/** Each of `wanted` is a row of its own that has all these words, and there is no other row. */
function assertRows(rows: string[], wanted: string[][]): void {
  assert.ok(wanted.length > 0);
  const left = [...rows];
  for (const words of wanted) {
    const at = left.findIndex((row) => words.every((word) => row.includes(word)));
    assert.notEqual(at, -1, `no row has ${JSON.stringify(words)}:\n${left.join("\n")}`);
    left.splice(at, 1);
  }
  assert.deepEqual(left, []);
}

export function answerTests(tab: Tab): void {
  test("it says what check, inventory and who-can say", async () => {
    const example = readFileSync(project("examples/cluster.yaml"), "utf8").replaceAll(/corp|shop/g, "$&-two");
    const paths = [await company(), file("cluster.yaml", example)];
    const contract = cli("init", ...paths);
    const ask = (...words: string[]): string =>
      cli(...words, "--output", "json", "--settings", file("contract.yaml", contract), ...paths);
    await tab.fill("#settings", contract);
    await tab.open(...paths);

    const { summary, findings }: CheckAnswer = JSON.parse(ask("check"));
    assert.equal(await tab.summary(), `${summary.checked} objects checked: 0 denials, ${summary.warnings} warnings`);
    assertRows(
      await tab.rows("#findings"),
      findings.map((one) => [
        one.action,
        one.rule,
        one.name,
        `line ${one.fieldLine} `,
        one.message.replaceAll("`", ""),
      ]),
    );

    const rows: Holding[] = JSON.parse(ask("inventory", "--distinct")).inventory;
    assertRows(
      await tab.rows("#inventory"),
      rows.map(({ place, title, signature, signer, expires, renewed_by, exposure }) => [
        ...[`${place.kind} ${place.namespace}/${place.name}`, title, signature === "itself" ? signature : signer],
        ...[expires, renewed_by, exposure],
      ]),
    );

    for (const { place } of rows.filter(({ is_ca, has_key }) => is_ca && has_key)) {
      const name = `${place.namespace}/${place.name}`;
      const { keys }: WhoCanAnswer = JSON.parse(ask("who-can", "--distinct", "--all", "--secret", name));
      await tab.choose(`CA · ${name} `);
      await tab.page.$$eval("#who-can .more", (buttons) => buttons.map((button) => (button as HTMLElement).click()));
      const shown = await tab.page.$$eval("#who-can [data-standing] li", (items) =>
        items.map((item) => `${item.closest("details")?.dataset.standing} ${item.textContent}`),
      );
      const access = keys[0]?.access ?? [];
      assertRows(
        shown,
        access.map(({ standing, subject, through }) => [`${standing} ${subject} `, ...through]),
      );
      assertRows([await tab.text("#who-can")], [keys[0]?.pushedBy ?? []]);
    }
  });

  test("a chosen key shows at once where it is sent, and each subject once by name", async () => {
    await tab.open(await company());
    await tab.summary();
    assert.match(await tab.text("#signers .box.is-bad"), /^Corp CA .* sent to a store 2 outsiders can get the key$/m);
    await tab.choose("Corp CA");
    assert.match(
      await tab.text("#who-can"),
      /^Who can get the key Sent to a store by PushSecret\/cert-manager\/backup/,
    );
    assert.deepEqual(await tab.texts('[data-standing="outsider"] strong'), ["Group/admins", "Group/helpdesk"]);
    await tab.page.click('[data-standing="signature"] summary');
    assert.deepEqual(await tab.texts('[data-standing="signature"] strong'), ["Group/developers"]);
  });

  test("an object that the contract may miss is not green", async () => {
    const isGreen = async (namespace?: string): Promise<boolean> => {
      await tab.fill("#manifests", stringify(secret({ name: "a", namespace })));
      assert.equal(await tab.summary(), "1 object checked: 0 denials, 0 warnings");
      return (await tab.page.$(".summary.good")) !== null;
    };
    await tab.fill("#settings", "presets: []");
    assert.equal(await isGreen("shop"), true);
    assert.equal(await isGreen(), false);
    assert.match(await tab.text("#doubts"), /^Objects that name no namespace are taken to be in default\./);
    assert.equal(await isGreen(`\${TENANT}`), false);
    assert.match(await tab.text("#doubts"), /a name or namespace that Kubernetes would refuse/);
  });
}
