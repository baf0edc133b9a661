// Follows the project WEB with a published client: node clients.mjs ws|sse URL TOKEN SECRET
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import * as sse from "graphql-sse";
import * as ws from "graphql-ws";
import WebSocket from "ws";

const [protocol, url, token, secret] = process.argv.slice(2);
const query = `subscription ($after: String) {
  projectChanges(projectId: "WEB", after: $after) { cursor issue { title } }
}`;

function connect(token, options = { retryAttempts: 0 }) {
  const headers = { Authorization: `Bearer ${token}` };
  return protocol === "ws"
    ? ws.createClient({
        url: url.replace("http", "ws"),
        webSocketImpl: WebSocket,
        connectionParams: headers,
        ...options,
      })
    : sse.createClient({ url, headers, ...options });
}

function expiring(seconds) {
  const [header, claims] = token.split(".");
  const short = { ...JSON.parse(Buffer.from(claims, "base64url")), exp: Math.ceil(Date.now() / 1000) + seconds };
  const signed = `${header}.${Buffer.from(JSON.stringify(short)).toString("base64url")}`;
  return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

const client = connect(token);

async function run(query) {
  const results = [];
  for await (const result of client.iterate({ query })) results.push(result);
  assert.equal(results.length, 1);
  assert.equal(results[0].errors, undefined);
  return results[0].data;
}

const create = (title) => run(`mutation { createIssue(input: {projectId: "WEB", title: "${title}"}) { __typename } }`);

async function expect(stream, title) {
  const { projectChanges } = (await stream.next()).value.data;
  assert.equal(projectChanges.issue.title, title);
  return projectChanges.cursor;
}

// Subscribe, leave, and resume with what was missed.
let after = (await run(`{ project(id: "WEB") { changeCursor } }`)).project.changeCursor;
let stream = client.iterate({ query, variables: { after } });
await create("one");
after = await expect(stream, "one");
await stream.return();
await create("two");
await create("three");
stream = client.iterate({ query, variables: { after } });
await expect(stream, "two");
after = await expect(stream, "three");
await stream.return();

// A refused subscription says why.
stream = client.iterate({ query, variables: { after: "nonsense" } });
const errors = await stream.next().then(
  ({ value }) => value.errors,
  (errors) => errors,
);
assert.equal(errors[0].extensions.code, "INVALID_INPUT");

// A stream works until its token expires, and no longer.
await create("four");
const short = expiring(3);
stream = connect(short).iterate({ query, variables: { after } });
after = await expect(stream, "four");
if (protocol === "ws") {
  await assert.rejects(stream.next(), ({ code }) => code === 4403);
} else {
  assert.equal((await stream.next()).value.errors[0].extensions.code, "UNAUTHENTICATED");
  assert.equal((await stream.next()).done, true);
}
await assert.rejects(
  connect("nonsense").iterate({ query }).next(),
  ({ code, response }) => code === 4403 || response.status === 401,
);

// The client resumes by itself across a restart, from the cursor that it keeps in its variables.
await create("five");
const variables = { after };
const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
stream = connect(token, { retryAttempts: 1000, retryWait: pause, retry: pause, shouldRetry: () => true }).iterate({
  query,
  variables,
});
variables.after = await expect(stream, "five");
console.log("restart");
await expect(stream, "six");
await stream.return();
