import assert from "node:assert/strict";
import { chromium } from "playwright-core";

/**
 * Runs a scenario in headless Chromium. It fails if a page throws, breaks its content security policy
 * or asks another host for anything. With SCREENSHOTS set to a folder, `capture` saves pictures there.
 */
export async function inBrowser(executablePath, address, scenario) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const { host } = new URL(address);
  const problems = [];

  async function open() {
    const page = await browser.newPage({ viewport: { width: 1440, height: 820 } });
    page.setDefaultTimeout(60_000);
    const check = (url) => /^(http|ws)/.test(url) && new URL(url).host !== host && problems.push(`asked for ${url}`);
    page.on("request", (request) => check(request.url()));
    page.on("websocket", (socket) => check(socket.url()));
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && problems.push(message.text()));
    await page.goto(address);
    return page;
  }

  try {
    await scenario(open).catch(async (error) => {
      for (const [i, context] of browser.contexts().entries()) await capture(context.pages()[0], `failure-${i}`);
      throw new Error([error.message, ...problems].join("\n"), { cause: error });
    });
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

export async function capture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}
