// What a test does with the page, in a user's terms.
import assert from "node:assert/strict";
import { basename } from "node:path";
import type { Page } from "puppeteer-core";

const DIST = new URL("../dist/", import.meta.url).href;

export const REFUSED_ADDRESS = "data:,refused";

export class Tab {
  page!: Page;

  constructor(readonly isChromium: boolean) {}

  private surprises: string[] = [];

  async attach(page: Page): Promise<void> {
    this.page = page;
    page.setDefaultTimeout(170_000);
    page.on("pageerror", (error) => {
      // Firefox reports the refusal that one test asks for, and may do so during the next.
      if (!String(error).includes(REFUSED_ADDRESS)) this.surprises.push(String(error));
    });
    // The page asks before it is left with the user's work on it.
    page.on("dialog", (dialog) => dialog.accept().catch(() => undefined));
    page.on("request", (request) => {
      const url = request.url();
      if (![DIST, "blob:", "data:"].some((own) => url.startsWith(own))) this.surprises.push(`request for ${url}`);
    });
  }

  async load(): Promise<void> {
    await this.page.setViewport({ width: 1280, height: 800 });
    await this.page.goto(`${DIST}index.html`);
    await this.summary();
  }

  /** The page has thrown nothing, and has asked for nothing but its own files. */
  assertQuiet(): void {
    assert.deepEqual(this.surprises.splice(0), []);
  }

  /** Waits until the input has been checked. */
  async summary(): Promise<string> {
    await this.page.waitForSelector('main[aria-busy="false"]');
    return this.text("#summary");
  }

  async text(selector: string): Promise<string> {
    await this.page.waitForSelector(selector);
    return (await this.texts(selector)).join("\n");
  }

  texts(selector: string): Promise<string[]> {
    return this.page.$$eval(selector, (all) =>
      all.map((one) => (one as HTMLElement).innerText.replace(/\s+/g, " ").trim()),
    );
  }

  value(selector: string): Promise<string> {
    return this.page.$eval(selector, (field) => (field as HTMLInputElement).value);
  }

  async fill(selector: string, text: string): Promise<void> {
    await this.page.$eval(
      selector,
      (field, value) => Object.assign(field, { value }).dispatchEvent(new Event("input", { bubbles: true })),
      text,
    );
  }

  /** Chooses files, and waits until the page has taken them in. */
  async open(...paths: string[]): Promise<void> {
    const before = await this.texts("#opened");
    await (await this.page.$("input#files"))?.uploadFile(...paths);
    await this.page.waitForFunction(
      (old) => document.querySelector<HTMLElement>("#opened")?.innerText.replace(/\s+/g, " ").trim() !== old[0],
      {},
      before,
    );
  }

  /** Presses the first button of this selector whose text has these words. */
  async press(selector: string, words: string): Promise<void> {
    const at = (await this.texts(selector)).findIndex((text) => text.includes(words));
    assert.notEqual(at, -1, `no ${selector} says ${words}`);
    await (await this.page.$$(selector))[at]?.click();
  }

  /** Chooses the box that says this, and waits for the answer. */
  async choose(words: string): Promise<void> {
    await this.press("#signers button", words);
    await this.page.waitForSelector("#answer");
  }

  /** Its top lies on the screen, and nothing covers it there. */
  isInView(selector: string): Promise<boolean> {
    return this.page.$eval(selector, (element) => {
      const { left, width, top } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + width / 2, top + 4));
    });
  }

  /** Each arrow of the picture, between the titles of its boxes. */
  arrows(): Promise<string[]> {
    return this.page.$$eval(".signed > li", (items) =>
      items.map((item) => {
        const [from, to] = [item.parentElement?.parentElement, item].map(
          (end) => end?.querySelector(":scope > .box")?.firstChild?.textContent,
        );
        const label = item.querySelector(":scope > .edge")?.textContent ?? "";
        return `${from} ${getComputedStyle(item, "::before").borderBottomStyle === "dotted" ? ".." : "--"}${label}> ${to}`;
      }),
    );
  }

  /** The rows of a table, from all its pages. */
  async rows(table: string): Promise<string[]> {
    const rows = await this.texts(`${table} tbody tr`);
    if (!(await this.page.$(`${table} .next[aria-disabled="false"]`))) return rows;
    await this.page.click(`${table} .next`);
    return [...rows, ...(await this.rows(table))];
  }

  async paste(text: string): Promise<void> {
    await this.page.$eval(
      "#manifests",
      (area, text) => {
        const event = new Event("paste", { bubbles: true, cancelable: true });
        // Firefox empties the clipboard of an event that a script has made.
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        area.dispatchEvent(Object.assign(event, { clipboardData }));
      },
      text,
    );
  }

  /** Drops a file from the disk on the page's heading. */
  async drop(path: string): Promise<void> {
    if (this.isChromium) {
      const session = await this.page.createCDPSession();
      const data = { items: [], files: [path], dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"] as const) {
        await session.send("Input.dispatchDragEvent", { type, x: 60, y: 25, data });
      }
    } else {
      await this.sendDragEvents(path);
    }
    await this.page.waitForSelector(`[aria-label="Remove ${basename(path)}"]`);
  }

  /** Firefox's protocol cannot drag from outside the window. The file is real, and a script makes the events. */
  private async sendDragEvents(path: string): Promise<void> {
    const input = await this.page.evaluateHandle(() =>
      Object.assign(document.createElement("input"), { type: "file" }),
    );
    await input.uploadFile(path);
    await input.evaluate(({ files }) => {
      const dataTransfer = new DataTransfer();
      for (const file of files ?? []) dataTransfer.items.add(file);
      const init = { dataTransfer, bubbles: true, cancelable: true };
      const isAccepted = !document.body.dispatchEvent(new DragEvent("dragover", init));
      if (isAccepted) document.body.dispatchEvent(new DragEvent("drop", init));
    });
  }

  async tabTo(selector: string): Promise<void> {
    for (let presses = 0; presses < 60; presses++) {
      await this.page.keyboard.press("Tab");
      if (await this.page.$(`${selector}:focus`)) return;
    }
    assert.fail(`the Tab key does not reach ${selector}`);
  }
}
