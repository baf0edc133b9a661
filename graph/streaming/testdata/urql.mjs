// Uses the project WEB through urql: node urql.mjs URL AUTHORIZATION
import assert from "node:assert/strict";
import { Client, fetchExchange, subscriptionExchange } from "@urql/core";
import { createClient } from "graphql-ws";
import WebSocket from "ws";

const [url, authorization] = process.argv.slice(2);
const headers = { Authorization: authorization };

let received;
const overFetch = new Client({
  url,
  exchanges: [fetchExchange],
  fetchOptions: { headers },
  fetchSubscriptions: true,
  fetch: async (...request) => {
    const response = await fetch(...request);
    received = response.headers;
    return response;
  },
});

const socket = createClient({ url: url.replace("http", "ws"), webSocketImpl: WebSocket, connectionParams: headers });
const forwardSubscription = (request) => ({ subscribe: (sink) => ({ unsubscribe: socket.subscribe(request, sink) }) });
const overSocket = new Client({ url, exchanges: [subscriptionExchange({ forwardSubscription })] });

const after = (await overFetch.query(`{ project(id: "WEB") { changeCursor } }`, {})).data.project.changeCursor;
assert.match(received.get("Content-Type"), /^application\/graphql-response\+json/);

// It is long enough to be compressed, and to take several frames of a socket.
const description = "long ".repeat(20_000).trim();
const created = await overFetch.mutation(
  `mutation ($description: String) {
    createIssue(input: {projectId: "WEB", title: "one", description: $description}) { issue { description } }
  }`,
  { description },
);
assert.equal(created.data.createIssue.issue.description, description);
assert.ok(received.get("Content-Encoding"));

const refused = await overFetch.query("{ nonsense }", {});
assert.equal(refused.error.graphQLErrors[0].extensions.code, "INVALID_INPUT");

const follow = `subscription ($after: String) { projectChanges(projectId: "WEB", after: $after) { issue { description } } }`;
for (const client of [overFetch, overSocket]) {
  let subscription;
  const first = await new Promise((resolve) => {
    subscription = client.subscription(follow, { after }).subscribe(resolve);
  });
  subscription.unsubscribe();
  assert.equal(first.error, undefined);
  assert.equal(first.data.projectChanges.issue.description, description);
}
await socket.dispose();
// urql leaves an event stream open until its next event.
process.exit(0);
