import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, makeVar } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { OperationTypeNode } from "graphql";
import { createClient } from "graphql-ws";

// A real portal gets its token from its own sign-in. This one takes it from the address, as #token=...
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.setItem("docket:token", given);
  history.replaceState(null, "", location.pathname + location.search);
}

export const token = sessionStorage.getItem("docket:token");

/** Whether the socket for live changes is open. */
export const connected = makeVar(false);

const headers = { Authorization: `Bearer ${token}` };

const socket = createClient({
  url: `${location.origin.replace(/^http/, "ws")}/graphql`,
  connectionParams: headers,
  // Its own retry would resend the first cursor. The board subscribes again from the latest one.
  retryAttempts: 0,
  lazyCloseTimeout: 5000,
  on: { connected: () => connected(true), closed: () => connected(false) },
});

export const client = new ApolloClient({
  cache: new InMemoryCache(),
  link: ApolloLink.split(
    ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
    new GraphQLWsLink(socket),
    new HttpLink({ uri: "/graphql", headers }),
  ),
});
