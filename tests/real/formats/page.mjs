// Opens NAME.html, light and dark, wide and narrow, and saves a screenshot of each: page.mjs NAME CHROMIUM
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const [name, executablePath] = process.argv.slice(2);
const url = pathToFileURL(`${name}.html`).href;
const browser = await chromium.launch({ executablePath });

async function inspect(colorScheme, width) {
  const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 }, offline: true });
  const events = [];
  page.on("request", (request) => request.url() !== url && events.push(`loaded ${request.url()}`));
  page.on("console", (message) => events.push(message.text()));
  await page.goto(url);
  await page.screenshot({ path: `${name}-${colorScheme}-${width}.png`, fullPage: true });
  assert.deepEqual(events, []);
  assert.equal(await page.locator("script, img, iframe, [onerror]").count(), 0, "a server's text became markup");
  assert.equal(await page.locator("h1").count(), 1);
  assert.equal(await page.locator(".layers > li").count(), 7 * (await page.locator("article").count()));

  const closed = page.locator("details:not([open]) > summary:visible").first();
  const summary = await closed.elementHandle();
  const isFocused = () => summary.evaluate((element) => element === document.activeElement);
  for (let presses = 0; presses < 30 && !(await isFocused()); presses++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.ok(await summary.evaluate((element) => element.parentElement.open), "the keyboard cannot open a section");

  await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
}

try {
  await inspect("light", 1200);
  await inspect("dark", 1200);
  await inspect("light", 360);
} finally {
  await browser.close();
}
