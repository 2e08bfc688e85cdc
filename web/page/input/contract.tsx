// The button that writes a contract. The result opens in a dialog, so that it overwrites no settings unasked.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Checked } from "../core/use-audit";
import { Problem } from "../text";
import { count, messageOf } from "../words";

interface Props {
  checked?: Checked;
  /** Absent for the example, whose pins must not get into the user's own contract. */
  onUse?: (settings: string) => void;
}

export function ContractWriter({ checked, onUse }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ text, problem }, setResult] = useState<{ text?: string; problem?: string }>({});
  const isReady = checked !== undefined && checked.report.objects > 0;
  const unread = checked?.report.check.unreadable.length ?? 0;

  async function write(): Promise<void> {
    if (!isReady) return;
    setResult({});
    dialog.current?.showModal();
    try {
      setResult({ text: await checked.checker.contract() });
    } catch (error) {
      setResult({ problem: messageOf(error) });
    }
  }

  return (
    <>
      {/* A disabled button would lose the focus during each check. */}
      <button type="button" id="write" aria-disabled={!isReady} onClick={write}>
        Write a contract
      </button>
      <dialog ref={dialog} aria-labelledby="contract-title">
        <h2 id="contract-title">A contract for this input</h2>
        <p class="hint">
          This is what <code>pki-contract init</code> writes. It only warns. Read its comments before you install it.
        </p>
        {unread > 0 && <p class="notice bad">It leaves out {count(unread, "unread part")} of the input.</p>}
        {!onUse && <p class="notice">This one is the example's. Open your own files to get one that you can use.</p>}
        <Problem id="contract-problem" text={problem} />
        <textarea
          id="contract"
          aria-label="The contract"
          readOnly
          wrap="off"
          placeholder="Writing…"
          value={text ?? ""}
        />
        <div class="actions">
          {text && onUse && (
            <>
              <button
                type="button"
                id="use"
                class="primary"
                onClick={() => {
                  onUse(text);
                  dialog.current?.close();
                }}
              >
                Use as settings
              </button>
              <a class="button" download="contract.yaml" href={`data:application/yaml,${encodeURIComponent(text)}`}>
                Download
              </a>
            </>
          )}
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </div>
      </dialog>
    </>
  );
}
