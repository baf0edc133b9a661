// Runs the graphql-http server audit against a URL, and prints each result as JSON.
import { auditServer } from "graphql-http";

const [url, authorization] = process.argv.slice(2);

const fetchFn = (input, init = {}) => fetch(input, { ...init, headers: { authorization, ...init.headers } });

const results = await auditServer({ url, fetchFn });
console.log(JSON.stringify(results.map(({ id, name, status, reason }) => ({ id, name, status, reason }))));
