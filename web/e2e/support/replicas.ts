import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { startProvider } from "./provider";
import { Server } from "./server";

/** Runs two replicas on one database, whose people sign in at a provider, for as long as they are used. */
export async function withReplicas(
  { folder, modelUrl, databaseUrl }: Record<"folder" | "modelUrl" | "databaseUrl", string>,
  use: (replicas: [Server, Server]) => Promise<void>,
) {
  const provider = await startProvider();
  const env = { ...provider.env, ANDON_DATABASE_URL: databaseUrl };
  const options = { settings: provider.settings, env, ownerToken: randomUUID() };
  const replica = (name: string) => new Server(join(folder, name), modelUrl, options);
  const replicas: [Server, Server] = [replica("first"), replica("second")];
  try {
    await Promise.all(replicas.map((each) => each.start()));
    await provider.serve(replicas.map(({ url }) => url));
    await use(replicas);
  } finally {
    await Promise.all(replicas.map((each) => each.kill()));
    provider.stop();
  }
}
