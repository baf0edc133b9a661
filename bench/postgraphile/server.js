// One process of PostGraphile on Docket's tables, under Docket's tokens and row-level security.
import { createSecretKey } from "node:crypto";
import { createServer } from "node:http";
import jwt from "jsonwebtoken";
import { postgraphile } from "postgraphile";
import { makePgService } from "postgraphile/adaptors/pg";
import { grafserv } from "postgraphile/grafserv/node";
import { PostGraphileAmberPreset } from "postgraphile/presets/amber";

const secret = createSecretKey(Buffer.from(process.env.AUTH_SECRET));

// Docket too verifies a token only once.
const verified = new Map();

function settingsFor(authorization) {
  if (!verified.has(authorization)) {
    const { tenant, spaces } = jwt.verify(authorization.slice("Bearer ".length), secret, { algorithms: ["HS256"] });
    verified.set(authorization, {
      role: "pg_database_owner",
      "docket.tenant": tenant,
      "docket.spaces": Object.keys(spaces).join(),
    });
  }
  return verified.get(authorization);
}

// Lists and ids are named as in Docket's schema, so that both can be sent one fragment.
const plainNames = {
  name: "PlainNames",
  inflection: {
    replace: {
      listField: (_previous, _options, name) => name,
      _attributeName: (previous, _options, details) => previous({ ...details, skipRowId: true }),
    },
  },
};

const instance = postgraphile({
  extends: [PostGraphileAmberPreset],
  plugins: [plainNames],
  disablePlugins: ["NodePlugin"],
  schema: { defaultBehavior: "-connection +list -insert -update -delete" },
  pgServices: [makePgService({ connectionString: process.env.DATABASE_URL, schemas: ["peer"], pubsub: false })],
  grafast: { context: ({ node }) => ({ pgSettings: settingsFor(node.req.headers.authorization) }) },
  grafserv: { graphiql: false, websockets: false },
});
await instance.getSchema();

const handler = instance.createServ(grafserv).createHandler();
const [host, port] = process.argv[2].split(":");
createServer((request, response) => (request.url === "/readyz" ? response.end() : handler(request, response))).listen(
  Number(port),
  host,
);
