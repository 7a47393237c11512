// `save-bytecode BUNDLE ARGUMENT…` runs the CLI once, and saves the bytecode of all that ran for later starts.
import { createRequire } from "node:module";
import { Bundle } from "../server/src/host/bundle";

const [file = ""] = process.argv.splice(2, 1);
const bundle = new Bundle(file);
const load = createRequire(file);
// V8 accepts bytecode only under the flags that it was saved with, and a command starts with the default ones.
bundle.run((id) => (id === "node:v8" ? { setFlagsFromString: () => {} } : load(id)));
process.on("exit", () => {
  bundle.saveBytecode();
  process.exitCode = 0;
});
