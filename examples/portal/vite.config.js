import { defineConfig } from "vite";

// The portal reaches Docket through its own origin, as it would behind a reverse proxy.
export default defineConfig({
  server: {
    proxy: { "/graphql": { target: process.env.DOCKET_URL ?? "http://127.0.0.1:8080", ws: true } },
  },
  build: { chunkSizeWarningLimit: 1000 },
});
