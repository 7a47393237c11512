import { evidenceIn } from "../project/dialect-signs";
import type { SchemaPlan } from "../project/plan";
import { type Layout, parseLooseFile } from "../project/project";
import { sameItems } from "../text/collections";

interface Buffer {
  readonly text: string;
  readonly near: string | undefined;
  plan?: SchemaPlan;
}

const NO_SERVER: SchemaPlan["server"] = { version: undefined, cloud: false };

/** Buffers with no file. Each is a schema of its own, which borrows from the workspace and lends to nothing. */
export class UntitledBuffers {
  private readonly buffers = new Map<string, Buffer>();

  /** Returns whether anything changed. */
  set(key: string, text: string, near: string | undefined): boolean {
    const known = this.buffers.get(key);
    if (known?.text === text && known.near === near) return false;
    this.buffers.set(key, { text, near });
    return true;
  }

  remove(key: string): boolean {
    return this.buffers.delete(key);
  }

  texts(): [string, string][] {
    return Array.from(this.buffers, ([key, { text }]) => [key, text]);
  }

  plans(layout: Layout, forced: ReadonlySet<string>): SchemaPlan[] {
    return [...this.buffers]
      .filter(([key, { text }]) => forced.has(key) || evidenceIn(text).dialect === "clickhouse")
      .map(([key, buffer]) => (buffer.plan = planOf(key, buffer, layout)));
  }
}

function planOf(key: string, { text, near, plan }: Buffer, layout: Layout): SchemaPlan {
  const lenders = lendersNear(near, layout);
  const neighbours = lenders.map(({ name }) => name);
  const { server = NO_SERVER, defaultDatabase = "default" } = lenders[0] ?? {};
  const isSame = plan?.server === server && plan.defaultDatabase === defaultDatabase;
  if (isSame && sameItems(plan.neighbours, neighbours)) return plan;
  const groups = plan?.groups ?? [{ role: "script", files: [parseLooseFile(key, text)] }];
  return { name: key, server, defaultDatabase, groups, neighbours };
}

/** The schema of the file `near` and its own lenders; without one, every schema, largest first. */
function lendersNear(near: string | undefined, { files, schemas }: Layout): SchemaPlan[] {
  const file = near === undefined ? undefined : files.get(near);
  const nearest = file?.kind === "clickhouse" && schemas.find(({ name }) => name === file.schema);
  if (!nearest) return schemas.toSorted((a, b) => countFiles(b) - countFiles(a));
  return [nearest, ...nearest.neighbours.flatMap((lender) => schemas.filter(({ name }) => name === lender))];
}

function countFiles({ groups }: SchemaPlan): number {
  return groups.reduce((count, { files }) => count + files.length, 0);
}
