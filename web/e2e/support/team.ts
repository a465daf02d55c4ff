import type { Page } from "@playwright/test";
import { signInAs } from "./provider";
import { test as alone, watched } from "./test";

interface Fixtures {
  /** A page in another browser. */
  otherPage: Page;
  /** Shows one screen to two operators, each of whom signs in at a replica of their own. */
  meetAt: (path: string) => Promise<{ ada: Page; bob: Page }>;
}

/** Tests of several people, which always have two replicas on PostgreSQL. */
export const test = alone.extend<Fixtures>({
  replicated: true,
  async otherPage({ browser }, use) {
    const context = await browser.newContext();
    await watched(await context.newPage(), use);
    await context.close();
  },
  async meetAt({ page: ada, otherPage: bob, replicas: [first, second] }, use) {
    await use(async (path) => {
      await Promise.all([ada.goto(first.url + path), bob.goto(second.url + path)]);
      await Promise.all([signInAs(ada, "ada"), signInAs(bob, "bob")]);
      return { ada, bob };
    });
  },
});
