// The page's end of the worker.
import { type Remote, wrap } from "comlink";
import type { Reach, Report, Request } from "./shapes";
import type { Core } from "./worker";

// A page that is opened from a file may start a worker only from a blob.
const source = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

class Thread {
  readonly worker = new Worker(source);
  readonly core: Remote<Core> = wrap(this.worker);
  readonly failure = new Promise<never>((_, reject) => {
    this.worker.onerror = () => reject(new Error("the browser could not run the worker"));
  });
  /** False while it checks, and after the module has crashed. */
  isReady = true;
}

let thread = new Thread();

/** Ends a check that is still running, whose promise then never settles. */
export async function check(request: Request): Promise<Report> {
  if (!thread.isReady) {
    thread.worker.terminate();
    thread = new Thread();
  }
  const own = thread;
  own.isReady = false;
  try {
    const report = await Promise.race([own.core.check(request), own.failure]);
    own.isReady = true;
    return report;
  } catch (error) {
    // The core refuses with a sentence. Anything else is a crash.
    if (typeof error !== "string") {
      throw new Error(`The checker stopped: ${error}. It needs WebAssembly SIMD, and memory for the whole input.`);
    }
    own.isReady = true;
    throw new Error(error);
  }
}

export const whoCan = (namespace: string, name: string): Promise<Reach> => thread.core.whoCan(namespace, name);

export const writeContract = (): Promise<string> => thread.core.contract();
