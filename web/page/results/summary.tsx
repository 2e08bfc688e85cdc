// The totals, and everything that they leave out: what was not checked must not look clean.
import type { JSX } from "preact";
import type { Report } from "../core/shapes";
import type { Audit } from "../core/use-audit";
import { expiryTone, SOON_DAYS, type Tone } from "../expiry";
import { count, location, number, printable } from "../words";

const MOST_ERRORS_OF_A_FILE = 5;

function verdict({ report, isBusy }: Audit): { tone: Tone | "good"; sentence: string } {
  if (isBusy) return { tone: "plain", sentence: "Checking…" };
  if (!report) return { tone: "bad", sentence: "Nothing was checked." };
  const denials = report.findings.filter(({ action }) => action === "deny").length;
  const warnings = report.findings.length - denials;
  const totals = `${count(denials, "denial")}, ${count(warnings, "warning")}`;
  const checked = `${count(report.checked, "object")} checked`;
  const unread = new Set(report.unreadable.map(({ file }) => file)).size;
  if (unread > 0) {
    const rest = report.findings.length > 0 ? ` ${checked} so far: ${totals}` : "";
    return { tone: "bad", sentence: `Incomplete: ${count(unread, "file")} could not be read in full.${rest}` };
  }
  if (report.checked === 0) {
    const why =
      report.objects > 0 ? "no Secret, Certificate or other kind that the contract knows" : "open or paste manifests";
    return { tone: "plain", sentence: `Nothing to check: ${why}.` };
  }
  const sentence = `${checked}: ${totals}`;
  if (denials > 0) return { tone: "bad", sentence };
  return { tone: warnings > 0 || report.passedOver.length > 0 ? "warn" : "good", sentence };
}

function errors({ unreadable }: Report): string[] {
  const seen = new Map<string, number>();
  const lines: string[] = [];
  for (const { file, line, problem } of unreadable) {
    const earlier = seen.get(file) ?? 0;
    seen.set(file, earlier + 1);
    if (earlier < MOST_ERRORS_OF_A_FILE) lines.push(`${location(file, line)}: ${problem}`);
    if (earlier === MOST_ERRORS_OF_A_FILE) lines.push(`${file}: has more errors`);
  }
  return lines;
}

function passedOver({ passedOver: parts }: Report): string[] {
  const firsts = parts.filter((part, at) => parts.findIndex(({ why }) => why === part.why) === at);
  return firsts.map(({ file, line, noun, why }) => {
    const total = parts.filter((part) => part.why === why).length;
    return `Passed over ${count(total, noun)} ${why}, first at ${location(file, line)}.`;
  });
}

function notes(report: Report): string[] {
  const lines = passedOver(report);
  const others = report.objects - report.checked;
  if (others > 0) lines.push(`${count(others, "object")} of other kinds: searched only for private keys.`);
  if (report.lacksBindings) lines.push("The input has a guarded key and no bindings, so who can get it is unknown.");
  if (report.excepted > 0) lines.push(`Exceptions silence ${count(report.excepted, "finding")}.`);
  for (const { index, reason, hasExpired } of report.staleExceptions) {
    lines.push(`exceptions[${index}] (${reason}) ${hasExpired ? "has expired" : "silences nothing in this input"}.`);
  }
  if (report.hasNoEntry && report.checked > 0) {
    lines.push("The contract names nothing in this input, so few rules applied. Try “Write a contract”.");
  }
  return lines;
}

function Lines({ id, lines }: { id: string; lines: string[] }): JSX.Element {
  return (
    <ul id={id} hidden={lines.length === 0}>
      {lines.map((line) => (
        <li key={line}>{printable(line)}</li>
      ))}
    </ul>
  );
}

function Shortcuts({ report: { findings, inventory, labelled, now } }: { report: Report }): JSX.Element {
  const ending = inventory.filter((row) => row.same_as === null && expiryTone(row.not_after, now) !== "plain").length;
  return (
    <nav aria-label="Sections">
      {findings.length > 0 && <a href="#findings-section">{count(findings.length, "finding")}</a>}
      {inventory.length > 0 && (
        <a href="#inventory-section">
          {ending > 0 ? `${number(ending)} expiring within ${SOON_DAYS} days or expired` : "Inventory"}
        </a>
      )}
      {labelled.length > 0 && <a href="#labels-section">Labels</a>}
    </nav>
  );
}

export function Summary({ audit }: { audit: Audit }): JSX.Element {
  const { report, refusal } = audit;
  const { tone, sentence } = verdict(audit);
  return (
    <div class={`card summary ${tone}`}>
      <div class="headline">
        <p id="summary" role="status">
          {sentence}
        </p>
        {report && <Shortcuts report={report} />}
      </div>
      <Lines id="errors" lines={refusal ? [refusal] : report ? errors(report) : []} />
      <Lines id="notes" lines={report ? notes(report) : []} />
    </div>
  );
}
