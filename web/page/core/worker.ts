// Runs the core, off the page's thread. It keeps the last input, for questions about it.
import { expose } from "comlink";
import { Audit, initSync } from "../../generated/core.js";
import module from "../../generated/core_bg.wasm";
import type { Reach, Report, Request } from "./shapes";

let audit: Audit | undefined;

function lastAudit(): Audit {
  if (!audit) throw new Error("nothing has been checked");
  return audit;
}

const core = {
  check({ files, settings, namespace, now }: Request): Report {
    initSync({ module });
    audit?.free();
    // Refused settings must not leave the freed one behind.
    audit = undefined;
    audit = new Audit(settings, namespace);
    for (const { name, bytes } of files) {
      if (bytes?.length) audit.read(name, bytes);
    }
    const report: Report = JSON.parse(audit.check(now));
    for (const { name, bytes } of files) {
      if (bytes?.length) continue;
      const problem = bytes ? "is empty; did the command that wrote it fail?" : "could not be opened; is it a folder?";
      report.unreadable.push({ file: name, line: 0, problem });
    }
    return report;
  },
  whoCan: (namespace: string, name: string): Reach => JSON.parse(lastAudit().whoCan(namespace, name)),
  contract: (): string => lastAudit().contract(),
};

export type Core = typeof core;

expose(core);
