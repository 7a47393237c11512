import fs from "node:fs";
import path from "node:path";
import { Script } from "node:vm";

type ModuleFunction = (module: object, require: (id: string) => unknown, file: string, folder: string) => void;

/** A CommonJS bundle that starts from saved bytecode where there is some, and so spares V8 compiling it again. */
export class Bundle {
  private readonly script: Script;
  /** Bytecode suits one version of Node. V8 also checks that, and falls back on the source. */
  private readonly bytecodePath: string;

  constructor(private readonly file: string) {
    this.bytecodePath = `${file}.${process.version}-${process.platform}-${process.arch}.bytecode`;
    const source = `(function (module, require, __filename, __dirname) {${fs.readFileSync(file, "utf8")}\n})`;
    this.script = new Script(source, { filename: path.basename(file), cachedData: this.savedBytecode() });
  }

  run(require: (id: string) => unknown): void {
    (this.script.runInThisContext() as ModuleFunction)({ exports: {} }, require, this.file, path.dirname(this.file));
  }

  /** Of every function that has run so far. */
  saveBytecode(): void {
    const staged = `${this.bytecodePath}.${process.pid}.tmp`;
    fs.writeFileSync(staged, this.script.createCachedData());
    fs.renameSync(staged, this.bytecodePath);
  }

  private savedBytecode(): Buffer | undefined {
    try {
      return fs.readFileSync(this.bytecodePath);
    } catch {
      return undefined;
    }
  }
}
