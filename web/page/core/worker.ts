// Runs the core, off the page's thread. A worker checks one input, and then answers questions about it.
import { expose } from "comlink";
import { type Audit, Input, initSync } from "../../generated/core.js";
import type { Chosen, Refusal, Report } from "./answers";

export interface InputFile {
  name: string;
  /** Absent if the browser could not read it. */
  bytes?: Uint8Array;
}

export interface Request {
  files: InputFile[];
  settings: string;
  /** Empty if the user has given none. */
  namespace: string;
  /** In Unix seconds, as every time here. */
  now: number;
}

let audit: Audit;

const core = {
  check(module: WebAssembly.Module, { files, settings, namespace, now }: Request): Report | Refusal {
    initSync({ module });
    let input: Input;
    try {
      input = new Input(settings, namespace);
    } catch (error) {
      // The core refuses with text. Anything else is a crash.
      if (typeof error === "string") return JSON.parse(error);
      throw error;
    }
    for (const { name, bytes } of files) input.read(name, bytes);
    audit = input.check(now);
    return JSON.parse(audit.report());
  },
  choose: (row: number): Chosen => JSON.parse(audit.choose(row)),
  contract: (): string => audit.contract(),
};

export type Core = typeof core;

expose(core);
