// What a test does with the page, in a user's terms.
import assert from "node:assert/strict";
import type { Page } from "puppeteer-core";

const DIST = new URL("../dist/", import.meta.url).href;

export const REFUSED_ADDRESS = "data:,refused";

export class Tab {
  page!: Page;
  private surprises: string[] = [];

  async attach(page: Page): Promise<void> {
    this.page = page;
    page.setDefaultTimeout(90_000);
    page.on("pageerror", (error) => {
      // Firefox reports the refusal that one test asks for, and may do so during the next.
      if (!String(error).includes(REFUSED_ADDRESS)) this.surprises.push(String(error));
    });
    page.on("request", (request) => {
      const url = request.url();
      if (![DIST, "blob:", "data:"].some((own) => url.startsWith(own))) this.surprises.push(`request for ${url}`);
    });
  }

  async load(): Promise<void> {
    await this.page.setViewport({ width: 1400, height: 900 });
    await this.page.goto(`${DIST}index.html`);
    await this.summary();
  }

  /** The page has thrown nothing, and has asked for nothing but its own files. */
  assertQuiet(): void {
    assert.deepEqual(this.surprises.splice(0), []);
  }

  /** Waits until the input has been checked. */
  async summary(): Promise<string> {
    await this.page.waitForSelector('#results[aria-busy="false"]');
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

  async tabTo(selector: string): Promise<void> {
    for (let presses = 0; presses < 60; presses++) {
      await this.page.keyboard.press("Tab");
      if (await this.page.$(`${selector}:focus`)) return;
    }
    assert.fail(`the Tab key does not reach ${selector}`);
  }
}
