#!/usr/bin/env node
import path from "node:path";
import { Bundle } from "../host/bundle";

new Bundle(path.join(__dirname, "commands.js")).run(require);
