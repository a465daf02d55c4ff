import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

/** The folder of PostgreSQL's server programs, which most packages keep off the PATH. */
function findPrograms(): string {
  const packaged = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"]
    .filter(existsSync)
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name, "bin")));
  const initdb = [...(process.env.PATH ?? "").split(delimiter), ...packaged.reverse()]
    .map((folder) => join(folder, "initdb"))
    .find(existsSync);
  if (!initdb) throw new Error("The tests of replicas need PostgreSQL; on Debian, apt-get install postgresql.");
  return dirname(realpathSync(initdb));
}

/** PostgreSQL refuses to run as root. */
function account(): { uid?: number; gid?: number } {
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
}

/** A PostgreSQL server of its own. It listens only on a socket in a private folder, so it needs no port or password. */
export async function startPostgres() {
  const [programs, folder] = [findPrograms(), mkdtempSync(join(tmpdir(), "andon-postgres-"))];
  const options = { ...account(), cwd: folder, env: { LC_ALL: "C" } };
  if (options.uid && options.gid) chownSync(folder, options.uid, options.gid);
  const flags = ["--pgdata=data", "--username=andon", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"];
  execFileSync(join(programs, "initdb"), flags, options);

  const server = spawn(join(programs, "postgres"), ["-D", "data", "-h", "", "-k", folder, "--fsync=off"], options);
  const exited = once(server, "exit");
  await new Promise<void>((ready, fail) => {
    let log = "";
    server.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()).includes("ready to accept") && ready());
    void exited.then(() => fail(new Error(`PostgreSQL ended before it was ready:\n${log}`)));
  });
  let databases = 0;
  return {
    /** Makes an empty database, and returns its URL. */
    createDatabase() {
      const name = `test${++databases}`;
      execFileSync(join(programs, "createdb"), ["--host", folder, "--username=andon", name], options);
      return `postgres:///${name}?host=${encodeURIComponent(folder)}&user=andon&sslmode=disable`;
    },
    async stop() {
      server.kill("SIGQUIT"); // Unlike SIGKILL, this lets it free its shared memory.
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
