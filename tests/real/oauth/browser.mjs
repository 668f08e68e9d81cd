// Does in headless Chromium what a person does on the login page: browser.mjs approve|decline|look URL.
// The text of the last page is left in the file that $LAST_PAGE names.
import { writeFileSync } from "node:fs";
import { chromium } from "playwright-core";

const [action, url] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
});
let text = "";
try {
  const page = await browser.newPage();
  await page.goto(url);
  if (action === "approve") {
    await page.fill("[name=login]", "tester");
    await page.fill("[name=password]", "any");
    await page.getByRole("button", { name: "Sign-in" }).click();
    await page.getByRole("button", { name: "Continue" }).click();
  } else if (action === "decline") {
    await page.getByRole("link", { name: "Cancel" }).click();
  }
  if (action !== "look") await page.waitForURL(/\/callback\?/);
  text = await page.innerText("body");
} finally {
  await browser.close();
  writeFileSync(process.env.LAST_PAGE, `${text}\n`);
}
