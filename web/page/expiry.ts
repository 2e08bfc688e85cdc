import { count } from "./words";

export const SOON_DAYS = 30;
const DAY = 86_400;

/** How a thing is coloured. Words always say the same. */
export type Tone = "bad" | "warn" | "plain";

export function expiryTone(notAfter: number | null, now: number): Tone {
  if (notAfter === null || notAfter > now + SOON_DAYS * DAY) return "plain";
  return notAfter < now ? "bad" : "warn";
}

export function expiryWords(notAfter: number | null, now: number): string {
  if (notAfter === null) return "";
  const days = Math.floor(Math.abs(notAfter - now) / DAY);
  if (notAfter < now) return days === 0 ? "just expired" : `expired ${count(days, "day")} ago`;
  if (days === 0) return "expires within a day";
  return `expires in ${days < 730 ? count(days, "day") : count(Math.floor(days / 365.25), "year")}`;
}
