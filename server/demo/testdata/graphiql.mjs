// Usage: graphiql.mjs CHROMIUM SIGNED_IN_ADDRESS
import assert from "node:assert/strict";
import { capture, inBrowser } from "./browser.mjs";

const [chromium, address] = process.argv.slice(2);

async function run(page, tab) {
  await page.locator(".graphiql-tab").getByRole("button", { name: tab, exact: true }).click();
  await page.locator(".graphiql-query-editor").getByText(tab, { exact: true }).first().waitFor();
  await page
    .getByRole("button", { name: /^(Run|Execute)/ })
    .first()
    .click();
}

const answered = (page, text) => page.locator(".result-window").getByText(text).first().waitFor();

await inBrowser(chromium, address, async (open) => {
  const page = await open();
  await run(page, "Board");
  await answered(page, "Storefront");
  await capture(page, "graphiql");
  assert.equal(new URL(page.url()).hash, "", "the token has left the address");

  // The token outlasts a reload, and signs the WebSocket in too.
  await page.reload();
  const socket = page.waitForEvent("websocket");
  await run(page, "Live");
  await socket;

  const other = await open();
  await run(other, "Drag");
  await answered(other, "fromColumn");
  await answered(page, "ISSUE_MOVED");
});
