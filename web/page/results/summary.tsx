// The totals. What was not checked must not look clean.
import type { JSX } from "preact";
import type { Report } from "../core/answers";
import type { Audit } from "../core/use-audit";
import type { Request } from "../core/worker";
import { expiryTone, SOON_DAYS, type Tone } from "../expiry";
import { Prose } from "../text";
import { count, number } from "../words";
import { doubts, errors, remarks } from "./notes";

interface Props {
  audit: Audit<Request>;
  /** The audit is of an earlier input. */
  isBusy: boolean;
  isExample: boolean;
  onRetry: () => void;
}

function verdict(report: Report): { tone: Tone | "good"; sentence: string } {
  const { summary, unreadable, findings } = report.check;
  const totals = `${count(summary.denials, "denial")}, ${count(summary.warnings, "warning")}`;
  const checked = `${count(summary.checked, "object")} checked`;
  const unread = new Set(unreadable.map(({ file }) => file)).size;
  if (unread > 0) {
    const rest = findings.length > 0 ? ` ${checked} so far: ${totals}` : "";
    return { tone: "bad", sentence: `Incomplete: ${count(unread, "file")} could not be read in full.${rest}` };
  }
  if (summary.checked === 0 && findings.length === 0) {
    return {
      tone: "plain",
      sentence: "Nothing to check: no Secret, Certificate or other kind that the contract knows.",
    };
  }
  const sentence = `${checked}: ${totals}`;
  if (summary.denials > 0) return { tone: "bad", sentence };
  return { tone: summary.warnings > 0 || doubts(report).length > 0 ? "warn" : "good", sentence };
}

function Lines({ id, lines }: { id: string; lines: string[] }): JSX.Element {
  return (
    <ul id={id} hidden={lines.length === 0}>
      {lines.map((line) => (
        <li key={line}>
          <Prose text={line} />
        </li>
      ))}
    </ul>
  );
}

function Shortcuts({ report: { check, inventory, labelled, now } }: { report: Report }): JSX.Element {
  const ending = inventory.filter((row) => expiryTone(row.not_after, now) !== "plain").length;
  return (
    <nav aria-label="Sections">
      {inventory.length > 0 && <a href="#picture">Who signs whom</a>}
      {check.findings.length > 0 && <a href="#findings-section">{count(check.findings.length, "finding")}</a>}
      {inventory.length > 0 && (
        <a href="#inventory-section">
          {ending > 0 ? `${number(ending)} expiring within ${SOON_DAYS} days or expired` : "Inventory"}
        </a>
      )}
      {labelled.length > 0 && <a href="#labels-section">Labels</a>}
    </nav>
  );
}

export function Summary({ audit: { checked, refusal, crash }, isBusy, isExample, onRetry }: Props): JSX.Element {
  const report = checked?.report;
  const { tone, sentence } = isBusy
    ? { tone: "plain", sentence: "Checking…" }
    : report
      ? verdict(report)
      : { tone: "bad", sentence: "Nothing was checked." };
  return (
    <section class={`card summary ${tone}`} aria-label="Summary">
      <div class="headline">
        <p id="summary" role="status">
          {sentence}
        </p>
        {report && <Shortcuts report={report} />}
      </div>
      {isExample && (
        <p class="notice" id="example">
          <strong>This is an example:</strong> a small cluster with mistakes in it, as seen on {EXAMPLE.day}. It goes
          away when you give your own manifests.
        </p>
      )}
      {refusal && (
        <p id="refusal">
          Mend the <a href={`#${refusal.of}`}>{refusal.of}</a> below.
        </p>
      )}
      {crash !== undefined && (
        <p id="crash">
          The checker stopped ({crash}). It needs WebAssembly SIMD, and memory for the whole input.{" "}
          <button type="button" class="link" onClick={onRetry}>
            Try again
          </button>
        </p>
      )}
      <Lines id="errors" lines={report ? errors(report) : []} />
      <Lines id="doubts" lines={report ? doubts(report) : []} />
      <Lines id="remarks" lines={report ? remarks(report) : []} />
    </section>
  );
}
