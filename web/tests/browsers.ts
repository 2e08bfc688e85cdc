// Runs tests against dist/ in each installed browser. Nothing is downloaded.
import { execFileSync } from "node:child_process";
import { after, afterEach, before, beforeEach, describe } from "node:test";
import { type Browser, type LaunchOptions, launch } from "puppeteer-core";
import { Tab } from "./tab";

/** `setting` is the environment variable that names another program. */
function find(setting: string, ...names: string[]): string {
  for (const name of process.env[setting] ? [process.env[setting]] : names) {
    const path = execFileSync("sh", ["-c", 'command -v "$0" || true', name], { encoding: "utf8" }).trim();
    if (path) return path;
  }
  throw new Error(`the tests need ${names.join(" or ")} on PATH, or its path in ${setting}`);
}

// Puppeteer's own defaults turn off most of each browser's background traffic. These turn off the rest.
const BROWSERS: Record<string, () => LaunchOptions> = {
  Chromium: () => ({
    browser: "chrome",
    executablePath: find("CHROMIUM", "chromium", "chromium-browser", "google-chrome"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      // Chromium does not start as root with its sandbox.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  Firefox: () => ({
    browser: "firefox",
    executablePath: find("FIREFOX", "firefox-esr", "firefox"),
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "dom.push.connection.enabled": false,
    },
  }),
};

/** Each test gets a page that has just checked the example. */
export function inEachBrowser(tests: (tab: Tab) => void): void {
  for (const [name, options] of Object.entries(BROWSERS)) {
    describe(name, () => {
      const tab = new Tab(name === "Chromium");
      let browser: Browser | undefined;
      before(async () => {
        browser = await launch({ ...options(), timeout: 120_000 });
        await tab.attach(await browser.newPage());
      });
      beforeEach(() => tab.load());
      afterEach(() => tab.assertQuiet());
      after(() => browser?.close());
      tests(tab);
    });
  }
}
