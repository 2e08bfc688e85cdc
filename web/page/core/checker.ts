// The page's end of a worker. Each input gets its own, so that neither its memory nor a crash outlives it.

import { type Remote, wrap } from "comlink";
import bytes from "core.wasm";
import type { Chosen, Refusal, Report } from "./answers";
import type { Core, Request } from "./worker";

// A page that is opened from a file may start a worker only from a blob.
const source = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
let compiled: Promise<WebAssembly.Module> | undefined;

export class Checker {
  private readonly worker = new Worker(source);
  private readonly core: Remote<Core> = wrap(this.worker);
  private readonly failure = new Promise<never>((_, reject) => {
    this.worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message || "the browser could not run the worker"));
    };
  });
  private lastChoice: Promise<unknown> = Promise.resolve();

  constructor() {
    // A worker may fail while nothing is asked of it. The next question then gets the error.
    this.failure.catch(() => undefined);
  }

  async check(request: Request): Promise<Report | Refusal> {
    compiled ??= WebAssembly.compile(bytes);
    return this.unlessFailed<Report | Refusal>(this.core.check(await compiled, request));
  }

  /** Waits for the worker to be free, and is dropped if by then it is no longer wanted. */
  choose(row: number, signal: AbortSignal): Promise<Chosen> {
    const answer = this.lastChoice.then(() => {
      signal.throwIfAborted();
      return this.unlessFailed(this.core.choose(row));
    });
    this.lastChoice = answer.catch(() => undefined);
    return answer;
  }

  contract(): Promise<string> {
    return this.unlessFailed(this.core.contract());
  }

  /** What it has been asked then never gets an answer. */
  end(): void {
    this.worker.terminate();
  }

  private unlessFailed<Answer>(answer: Promise<Answer>): Promise<Answer> {
    return Promise.race([this.failure, answer]);
  }
}
