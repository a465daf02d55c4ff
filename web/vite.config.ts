import react from "@vitejs/plugin-react";
import { join } from "node:path";
import { defineConfig } from "vite";

const server = process.env.ANDON_SERVER ?? "http://127.0.0.1:7700";

export default defineConfig({
  plugins: [react({ jsxImportSource: "@text" })],
  resolve: { alias: { "@text": join(import.meta.dirname, "src/text") } },
  // The Content-Security-Policy allows no font as a data URL.
  build: { assetsInlineLimit: 0, license: { fileName: "assets/licenses.txt" } },
  server: { proxy: { "/graphql": { target: server, ws: true }, "/session": { target: server } } },
});
