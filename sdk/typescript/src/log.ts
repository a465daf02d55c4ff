import type { LogBatchInput } from "./generated/operations.js";

// These count UTF-16 units, each of which takes at most three bytes. A batch may have 256 KiB.
const lineLength = 16 * 1024;
const batchLength = 64 * 1024;
const bufferLength = 1024 * 1024;

/** The lines of a run's log that the server does not have yet. */
export class Log {
  #lines: string[] = [];
  #length = 0;
  /** How many lines came before those. */
  #before = 0;

  add(text: string): void {
    for (const line of text.replace(/\n$/, "").split("\n")) {
      // The server keeps less of a line than this, so the cut cannot leave half of a secret unmasked.
      const kept = line.slice(0, lineLength).toWellFormed() + "\n";
      this.#lines.push(kept);
      this.#length += kept.length;
    }
    // In a flood or an outage the oldest lines go, and the server marks the gap.
    if (this.#length > 2 * bufferLength) this.#drop(this.#fitting(this.#length - bufferLength));
  }

  get isEmpty(): boolean {
    return this.#lines.length === 0;
  }

  /** Returns the next batch, and a function to call once it need not be sent again. */
  next(): { batch: LogBatchInput | undefined; done: () => void } {
    const after = this.#before;
    const count = this.#fitting(batchLength);
    return {
      batch: count ? { text: this.#lines.slice(0, count).join(""), after } : undefined,
      done: () => this.#drop(after + count - this.#before),
    };
  }

  /** Counts the first lines that fit in a length. */
  #fitting(length: number): number {
    const over = this.#lines.findIndex((line) => (length -= line.length) < 0);
    return over < 0 ? this.#lines.length : over;
  }

  #drop(count: number): void {
    for (const line of this.#lines.splice(0, count)) {
      this.#length -= line.length;
      this.#before++;
    }
  }
}
