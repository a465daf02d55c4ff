export { Andon, type AndonOptions, type RunOptions } from "./andon.js";
export {
  AndonError,
  Failure,
  NotDone,
  NotPermitted,
  Paused,
  ReceiptError,
  type StopContext,
  Stopped,
  Unreachable,
} from "./errors.js";
export type { WatchOptions } from "./feed.js";
export type { Operation } from "./graphql.js";
export type { Handler, Job } from "./job.js";
export type { CallOptions, CompleteOptions, Run, Usage } from "./run.js";
export type { WaitOptions } from "./session.js";
export type { GatedTool, GateOptions } from "./tool.js";
export { verifyWebhook, type WebhookEvent } from "./webhook.js";
export type { Worker, WorkerOptions } from "./worker.js";
