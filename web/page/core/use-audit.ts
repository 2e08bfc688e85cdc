import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../words";
import { check } from "./client";
import type { Report, Request } from "./shapes";

const TYPING_PAUSE_MS = 200;

interface Outcome {
  report?: Report;
  /** Why nothing was checked. */
  refusal?: string;
}

export interface Audit extends Outcome {
  /** The outcome is of an earlier request. */
  isBusy: boolean;
}

/** Checks each request, unless a newer one follows at once. */
export function useAudit(request: Request): Audit {
  const [last, setLast] = useState<Outcome & { request?: Request }>({});
  useEffect(() => {
    const timer = setTimeout(async () => {
      try {
        setLast({ request, report: await check(request) });
      } catch (error) {
        setLast({ request, refusal: messageOf(error) });
      }
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [request]);
  return { report: last.report, refusal: last.refusal, isBusy: last.request !== request };
}
