import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { startPostgres } from "./postgres";
import { startProvider } from "./provider";
import { Server } from "./server";
import { test as alone } from "./test";

/** Tests of two replicas on one PostgreSQL, whose people sign in at a provider. `server` and `shop` are the first replica's. */
export const test = alone.extend<{ replicas: [Server, Server] }>({
  async replicas({ folder, model }, use) {
    const [postgres, provider] = await Promise.all([startPostgres(), startProvider()]);
    const env = { ...provider.env, ANDON_DATABASE_URL: postgres.url };
    const options = { settings: provider.settings, env, ownerToken: randomUUID() };
    const replica = (name: string) => new Server(join(folder, name), model.url, options);
    const replicas: [Server, Server] = [replica("first"), replica("second")];
    try {
      await Promise.all(replicas.map((each) => each.start()));
      provider.serve(replicas.map(({ url }) => url));
      await use(replicas);
    } finally {
      await Promise.all(replicas.map((each) => each.kill()));
      provider.stop();
      await postgres.stop();
    }
  },
  async server({ replicas }, use) {
    await use(replicas[0]);
  },
});
