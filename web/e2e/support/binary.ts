import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

const root = resolve(import.meta.dirname, "../../..");

/** The real binary, with the committed build of the dashboard in it. */
export const binary = resolve(root, "bin/andon");

export default function build() {
  execFileSync("go", ["build", "-ldflags=-s", "-o", binary, "./cmd/andon"], { cwd: root, stdio: "inherit" });
}
