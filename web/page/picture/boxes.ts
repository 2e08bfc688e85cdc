// What each box says.
import type { Holding } from "../core/answers";
import { expiryTone, expiryWords, SOON_DAYS, type Tone } from "../expiry";
import { count, fullName, number, reference } from "../words";
import type { Marks } from "./marks";

export interface Line {
  text: string;
  tone?: Tone;
}

interface Alarm extends Line {
  /** The same in a stack, after a number. */
  ofSeveral: string;
}

/** As much of a pin as tells two keys apart. */
const PIN_SHOWN = "sha256:".length + 8;

export function title({ content, title, place }: Holding): string {
  return content === "key" || title === "" ? place.name : title;
}

export const worst = (lines: Line[]): Tone =>
  (["bad", "warn"] as const).find((tone) => lines.some((line) => line.tone === tone)) ?? "plain";

export function alarms(row: Holding, { onSignature, onConsumers }: Marks, now: number): Alarm[] {
  const { exposure, has_key, reachable_by, pushed_by, is_copied, not_after } = row;
  const all: Alarm[] = [];
  const add = (holds: unknown, tone: Tone, text: string, ofSeveral: string): unknown =>
    holds && all.push({ tone, text, ofSeveral });
  const ending = expiryTone(not_after, now);
  add(ending === "bad", "bad", expiryWords(not_after, now), "expired");
  add(ending === "warn", "warn", expiryWords(not_after, now), `expiring within ${SOON_DAYS} days`);
  add(exposure === "yes" && has_key, "bad", "the key is exposed", "with an exposed key");
  add(exposure === "inline", "bad", "the key lies outside a Secret", "with a key outside a Secret");
  add(pushed_by.length, exposure === "reachable" ? "bad" : "warn", "the key is sent to a store", "sent to a store");
  add(reachable_by, "bad", `${count(reachable_by ?? 0, "outsider")} can get the key`, "that outsiders can get");
  add(is_copied, "warn", "the key has a copy elsewhere", "with a copied key");
  add(onSignature.length + onConsumers.length, "bad", "", "with an outage");
  return all;
}

/** What it is, and what tells it from another of its name. */
export function facts(row: Holding, now: number): Line[] {
  const { content, is_ca, has_key, place, public_key, not_after } = row;
  const home = place.kind === "Secret" ? fullName(place) : reference(place);
  const what = { certificate: is_ca ? "CA" : "Leaf", key: "Key", request: is_ca ? "CA" : "Leaf", bundle: "In" }[
    content
  ];
  const lines = [`${what} · ${home}`];
  if (content === "certificate" && is_ca && !has_key) {
    lines[0] = `CA · key not in the input · ${public_key.slice(0, PIN_SHOWN)}`;
  }
  if (content === "request") lines.push("requested, and not issued in this input");
  if (not_after !== null && expiryTone(not_after, now) === "plain") lines.push(expiryWords(not_after, now));
  return lines.map((text) => ({ text }));
}

/** A stack says all that its boxes would be red or amber for. */
export function stackLines(alarms: Alarm[]): Line[] {
  const groups = new Map<string, Alarm[]>();
  for (const alarm of alarms) {
    const group = groups.get(alarm.ofSeveral) ?? [];
    groups.set(alarm.ofSeveral, group);
    group.push(alarm);
  }
  return [...groups].map(([words, group]) => ({ text: `${number(group.length)} ${words}`, tone: worst(group) }));
}
