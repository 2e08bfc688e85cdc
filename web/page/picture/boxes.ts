// What each box of the signing picture says.
import type { Holding } from "../core/shapes";
import { expiryTone, expiryWords, SOON_DAYS } from "../expiry";
import { count, number } from "../words";
import { type Group, isSigner } from "./fold";
import type { Box } from "./graph";

type Lines = Box["lines"];

export const holdingsOf = ({ members }: Group): Holding[] => members.flatMap(({ holding }) => holding ?? []);

/** A private key that lies where others read it as a matter of course. */
const isInTheOpen = ({ exposure, has_key }: Holding): boolean =>
  exposure === "inline" || (exposure === "yes" && has_key);

const isReachable = (holding: Holding): boolean => (holding.reachable_by ?? 0) > 0 || isInTheOpen(holding);

/** An expired certificate comes first, then one that soon will be, then a key that outsiders can get. */
export function urgency(holding: Holding, now: number): number {
  if (expiryTone(holding.not_after, now) === "plain") return isReachable(holding) ? 1 : 0;
  return 2 + now + SOON_DAYS * 86_400 - (holding.not_after ?? 0);
}

export function title(group: Group): string {
  const { members } = group;
  const name = members[0]?.name ?? "";
  if (members.length === 1) return name;
  if (members.every((member) => member.name === name)) return `${number(members.length)} × ${name}`;
  if (members.every(isSigner)) return count(members.length, "CA");
  return members.every(({ holding }) => holding?.role === "leaf")
    ? `${number(members.length)} leaves`
    : `${number(members.length)} keys and certificates`;
}

function holdingLines(holding: Holding, now: number): Lines {
  const { place, is_ca, has_key, role, not_after, reachable_by } = holding;
  const what = is_ca ? (has_key ? "CA" : "CA, no key") : role;
  const lines: Lines = [{ text: `${what} · ${place.namespace || place.kind}` }];
  if (not_after !== null) lines.push({ text: expiryWords(not_after, now), tone: expiryTone(not_after, now) });
  if (place.kind === "Certificate") lines.push({ text: "asked of cert-manager" });
  if (holding.same_as !== null) lines.push({ text: "a copy of another key", tone: "warn" });
  if (isInTheOpen(holding))
    lines.push({ text: place.kind === "Secret" ? "the key is exposed" : "a key outside a Secret", tone: "bad" });
  if (reachable_by) lines.push({ text: `${count(reachable_by, "outsider")} can get the key`, tone: "bad" });
  return lines;
}

function foldLines(holdings: Holding[], now: number): Lines {
  if (holdings.length === 0) return [{ text: "known only by name" }];
  const namespaces = new Set(holdings.map(({ place }) => place.namespace));
  const lines: Lines = [{ text: `in ${count(namespaces.size, "namespace")}` }];
  const tones = holdings.map(({ not_after }) => expiryTone(not_after, now));
  const expired = tones.filter((tone) => tone === "bad").length;
  const soon = tones.filter((tone) => tone === "warn").length;
  const reachable = holdings.filter(isReachable).length;
  const first = holdings.reduce((time, { not_after }) => Math.min(time, not_after ?? Infinity), Infinity);
  if (expired > 0) lines.push({ text: `${number(expired)} expired`, tone: "bad" });
  if (soon > 0) lines.push({ text: `${number(soon)} expiring within ${SOON_DAYS} days`, tone: "warn" });
  if (expired + soon === 0 && first < Infinity) lines.push({ text: `first ${expiryWords(first, now)}` });
  if (reachable > 0) lines.push({ text: `outsiders can get ${count(reachable, "key")}`, tone: "bad" });
  return lines;
}

export function describe(group: Group, now: number): Box {
  const holdings = holdingsOf(group);
  const isFold = group.members.length > 1;
  const details = holdings[0] && !isFold ? holdingLines(holdings[0], now) : foldLines(holdings, now);
  const tone = ["bad", "warn"].find((worst) => details.some((line) => line.tone === worst)) ?? "plain";
  const kind = holdings.length === 0 ? "outsider" : group.members.every(isSigner) ? "signer" : "leaf";
  return {
    id: group.id,
    lines: [{ text: title(group) }, ...details],
    look: `${kind} is-${tone} ${isFold ? "fold" : ""}`,
    relation: group.parent && `signed by ${title(group.parent)}`,
  };
}
