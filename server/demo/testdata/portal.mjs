// Usage: DOCKET_URL=... portal.mjs CHROMIUM TOKEN BUILD_FOLDER
// Prints "stop" and "start" for its caller to do that to the server. In between, the caller retitles WEB-9.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { capture, inBrowser } from "./browser.mjs";

const [chromium, token, outDir] = process.argv.slice(2);

const root = fileURLToPath(new URL("../../../examples/portal/", import.meta.url));
const vite = await import(createRequire(root).resolve("vite"));
const config = { root, logLevel: "silent", build: { outDir }, preview: { host: "127.0.0.1", port: 0 } };
await vite.build(config);
const portal = await vite.preview(config);

const column = (page, name) => page.getByRole("region", { name, exact: true });
const card = (within, key) => within.locator(`[data-key="${key}"]`);
const keys = (within) => within.locator("[data-key]").evaluateAll((cards) => cards.map(({ dataset }) => dataset.key));
const count = async (within) => Number.parseInt(await within.locator(".count").textContent(), 10);
const counted = (within, n) => within.locator(".count", { hasText: new RegExp(`^${n}\\b`) }).waitFor();
const settled = (page) => page.locator('[data-dragging="true"]').waitFor({ state: "detached" });

/** Carries a card by mouse to the top of a column, and holds it there. */
async function carry(page, key, to) {
  const from = await card(page, key).boundingBox();
  const target = await to.locator(".cards").boundingBox();
  await page.mouse.move(from.x + from.width / 2, from.y + from.height / 2);
  await page.mouse.down();
  await page.mouse.move(from.x + from.width / 2 + 10, from.y + from.height / 2);
  await page.locator('[data-dragging="true"]').waitFor();
  await page.mouse.move(target.x + target.width / 2, target.y + 20, { steps: 5 });
  await to.locator("[data-rfd-placeholder-context-id]").waitFor({ state: "attached" });
}

async function dragsShowInTheOtherWindow(here, there) {
  const [key] = await keys(column(here, "To Do"));
  const before = await count(column(there, "Review"));
  await carry(here, key, column(here, "Review"));
  assert.equal(await column(here, "Review").getAttribute("data-accepts"), "true");
  await here.mouse.up();
  await card(column(there, "Review"), key).waitFor();
  await counted(column(there, "Review"), before + 1);
  assert.equal((await keys(column(there, "Review")))[0], key);
  assert.deepEqual(await keys(there), await keys(here));

  await card(there, key).press("Space");
  await there.locator('[data-dragging="true"]').waitFor();
  await there.keyboard.press("ArrowLeft");
  await column(there, "In Progress").locator("[data-rfd-placeholder-context-id]").waitFor({ state: "attached" });
  await there.keyboard.press("Space");
  await card(column(here, "In Progress"), key).waitFor();
  await settled(there);
  assert.deepEqual(await keys(there), await keys(here));
}

async function aRefusedDropSnapsBack(page) {
  const before = await keys(page);
  const key = "WEB-8";
  await carry(page, key, column(page, "To Do"));
  assert.equal(await column(page, "To Do").getAttribute("data-accepts"), "false");
  await capture(page, "drag");
  await page.mouse.up();
  assert.match(await page.getByRole("alert").textContent(), /Cancelled.*To Do/);
  await card(column(page, "Done"), key).waitFor();
  assert.deepEqual(await keys(page), before);
}

async function markupStaysText(here, there) {
  const markup = "<script>throw 1</script><img src=x onerror='throw 2'>";
  const before = await count(column(there, "Backlog"));
  await here.getByLabel("New issue").fill(markup);
  await here.getByRole("button", { name: "Add", exact: true }).click();
  const panel = here.getByRole("complementary");
  await panel.getByRole("heading", { name: markup }).waitFor();
  await panel.getByLabel("Comment").fill(markup);
  await panel.getByRole("button", { name: "Send" }).click();
  await panel.locator(".comment").getByText(markup).waitFor();
  await here.keyboard.press("Escape");

  // The new issue lies past the first page: it is counted at once, and shown when its page is.
  const backlog = column(there, "Backlog");
  await counted(backlog, before + 1);
  assert.equal(await there.getByText(markup).count(), 0);
  await backlog.getByRole("button", { name: "Load more" }).click();
  await backlog.getByText(markup).waitFor();
  assert.equal((await keys(backlog)).length, before + 1);
}

async function filtersFollowChanges(here, there) {
  await there.getByLabel("Search").fill("APPLE pay");
  await counted(column(there, "Done"), 0);
  const [key, ...others] = await keys(there);
  assert.deepEqual(others, []);

  await there.getByLabel("Filter by priority").selectOption("Urgent");
  await card(there, key).waitFor({ state: "detached" });
  await card(here, key).click();
  await here.getByRole("complementary").getByText("Platforms").first().waitFor();
  await capture(here, "issue");
  await here.getByLabel("Priority", { exact: true }).selectOption("Urgent");
  await card(there, key).click();
  await there.locator(".history").getByText("High → Urgent").waitFor();

  // An open panel follows what others do.
  await here.getByLabel("Status").selectOption("QA Review");
  await there.locator(".history").getByText("In Progress → QA Review").waitFor();
  await here.keyboard.press("Escape");
}

async function ask(page, query) {
  const response = await page.request.post(new URL("/graphql", page.url()).href, {
    headers: { Authorization: `Bearer ${token}` },
    data: { query },
  });
  return (await response.json()).data;
}

async function reloadsWhenTheProjectChanges(page) {
  const { issue } = await ask(page, '{ issue(id: "WEB-9") { labels { id } } }');
  await ask(page, `mutation { updateLabel(input: {id: "${issue.labels[0].id}", name: "renamed"}) { label { id } } }`);
  await card(page, "WEB-9").getByText("renamed").waitFor();
}

async function catchesUpAfterARestart(page) {
  console.log("stop");
  await page.getByText("Connecting").waitFor();
  console.log("start");
  await card(page, "WEB-9").getByText("Changed while the server was away").waitFor();
}

async function switchesBoards(page) {
  const { issue } = await ask(page, '{ issue(id: "WEB-9") { status { id } } }');
  const columns = `[{name: "Only", statusIds: ["${issue.status.id}"], primaryStatusId: "${issue.status.id}"}]`;
  await ask(
    page,
    `mutation { createBoard(input: {projectId: "WEB", name: "Other", columns: ${columns}}) { __typename } }`,
  );
  await page.reload();
  await page.getByLabel("Board", { exact: true }).selectOption("Other");
  await card(column(page, "Only"), "WEB-9").waitFor();
}

async function showsTheWorkspace(page) {
  await page.getByRole("link", { name: "Workspace ops" }).click();
  await page.getByRole("region", { name: "Connector" }).getByText("Docket, OPS").waitFor();
  const rows = page.locator("tbody tr");
  const all = await rows.count();
  await capture(page, "workspace");

  const run = rows.first().getByRole("button").first();
  const chain = await run.textContent();
  await run.click();
  await rows.nth(all - 1).waitFor({ state: "detached" });
  for (const text of await rows.allTextContents()) assert.ok(text.includes(chain), text);
}

try {
  await inBrowser(chromium, `${portal.resolvedUrls.local[0]}?project=WEB#token=${token}`, async (open) => {
    const [here, there] = await Promise.all([open(), open()]);
    for (const page of [here, there]) await page.getByText("Live", { exact: true }).waitFor();
    await capture(here, "board");

    await dragsShowInTheOtherWindow(here, there);
    await markupStaysText(here, there);
    await filtersFollowChanges(here, there);
    await aRefusedDropSnapsBack(here);
    await reloadsWhenTheProjectChanges(here);
    await catchesUpAfterARestart(here);
    await switchesBoards(here);
    await showsTheWorkspace(here);
  });
} finally {
  await portal.close();
}
