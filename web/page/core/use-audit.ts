import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../words";
import type { Refusal, Report } from "./answers";
import { Checker } from "./checker";
import type { Request } from "./worker";

const TYPING_PAUSE_MS = 200;

/** A report, and who answers questions about it. */
export interface Checked {
  report: Report;
  checker: Checker;
}

export interface Audit<Asked extends Request> {
  /** What the rest is about. It is an earlier request while a later one is checked. */
  request?: Asked;
  checked?: Checked;
  refusal?: Refusal;
  crash?: string;
}

/** Checks each request, unless a newer one follows at once. */
export function useAudit<Asked extends Request>(request: Asked): Audit<Asked> {
  const [audit, setAudit] = useState<Audit<Asked>>({});
  useEffect(() => {
    let checker: Checker | undefined;
    let isWanted = true;
    const timer = setTimeout(async () => {
      try {
        checker = new Checker();
        const answer = await checker.check(request);
        setAudit(
          "problem" in answer ? { request, refusal: answer } : { request, checked: { report: answer, checker } },
        );
      } catch (error) {
        if (isWanted) setAudit({ request, crash: messageOf(error) });
      }
    }, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
      checker?.end();
    };
  }, [request]);
  return audit;
}
