import { spawn, type ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { binary } from "./binary";

/** An andon command that runs until it is stopped. */
export class Process {
  readonly #child: ChildProcessByStdio<null, Readable, null>;
  readonly #exited: Promise<unknown>;
  #output = "";

  constructor(args: string[], env: Record<string, string>) {
    this.#child = spawn(binary, args, {
      env: { PATH: process.env.PATH, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#child.stdout.on("data", (chunk: Buffer) => (this.#output += chunk.toString()));
    this.#exited = once(this.#child, "exit");
  }

  /** Waits until the command has printed a match, and returns the match's first group. */
  async printed(pattern: RegExp): Promise<string> {
    for (;;) {
      const found = pattern.exec(this.#output)?.[1];
      if (found) return found;
      const more = await Promise.race([
        once(this.#child.stdout, "data").then(() => true),
        this.#exited.then(() => false),
      ]);
      if (!more) throw new Error(`andon ended before it printed ${String(pattern)}:\n${this.#output}`);
    }
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    this.#child.kill(signal);
    await this.#exited;
  }
}
