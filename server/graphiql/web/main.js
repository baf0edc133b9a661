import { createTransport } from "@graphiql/toolkit";
import { GraphiQL } from "graphiql";
import { createClient } from "graphql-ws";
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import "graphiql/style.css";
import "./main.css";

// Addresses are relative to the page, so that a proxy may serve Docket under a prefix.
const endpoint = new URL("graphql", document.baseURI).href;

globalThis.MonacoEnvironment = {
  getWorker: (_, label) => new Worker(`graphiql/${["json", "graphql"].includes(label) ? label : "editor"}.worker.js`),
};

// A fragment never reaches a server's log. Moving it to this browser tab's storage
// keeps it out of copied addresses and screenshots too.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.setItem("docket:token", token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return token;
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

const token = sessionStorage.getItem("docket:token");
const headers = token ? { Authorization: `Bearer ${token}` } : {};

// GraphiQL gives a subscription no headers, so note the ones that its request was sent with.
let connectionParams;
const transport = createTransport({
  url: endpoint,
  headers,
  supportedMethods: ["POST"],
  enableIncrementalDelivery: false,
  subscriptionClient: {
    iterate: (operation) => createClient({ url: endpoint.replace(/^http/, "ws"), connectionParams }).iterate(operation),
  },
});
const { send } = transport;
transport.send = (request) => {
  connectionParams = { Authorization: new Headers(request.headers).get("Authorization") ?? headers.Authorization };
  return send(request);
};

const defaultHeaders = token ? undefined : '{ "Authorization": "Bearer <what docket token prints>" }';
const examples = JSON.parse(document.getElementById("examples").textContent);

createRoot(document.getElementById("root")).render(
  createElement(GraphiQL, {
    transport,
    brand: "Docket",
    defaultHeaders,
    defaultEditorToolsVisibility: token ? false : "headers",
    defaultTabs: examples.map((query) => ({ query, headers: defaultHeaders })),
  }),
);
