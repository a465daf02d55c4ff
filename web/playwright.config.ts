import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Options } from "./e2e/support/test";

const chromium = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);
if (!chromium) throw new Error("The dashboard's tests need Chromium on PATH; on Debian, apt-get install chromium.");

// Each test has a window of its own, for which Chromium would draw the address bar's menus and start a spare renderer.
const unseen = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess";
// Chromium reads only the last list of features, so these of Playwright's must be named again.
const playwrightsOwn = [
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
  "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,SuppressFullscreenFromUnfocusedView",
].join();

export default defineConfig<Options>({
  testDir: "e2e",
  globalSetup: "./e2e/support/binary.ts",
  // The main flows run again on PostgreSQL, with the browser at one replica and everyone else at the other.
  projects: [{ name: "all" }, { name: "replicas", grep: /@main/, use: { replicated: true } }],
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // These bound a failure. No test waits for them to pass.
  timeout: 240_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1360, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromium,
      args: [`--disable-features=${unseen},${playwrightsOwn}`],
    },
  },
});
