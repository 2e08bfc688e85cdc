// The button that writes a contract. The result opens in a dialog, so that it overwrites no settings unasked.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { writeContract } from "../core/client";
import type { Report } from "../core/shapes";
import { count, messageOf } from "../words";

interface Props {
  report?: Report;
  onUse: (settings: string) => void;
}

export function ContractWriter({ report, onUse }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ text, problem }, setResult] = useState<{ text?: string; problem?: string }>({});
  const isReady = report !== undefined && report.objects > 0;
  const unread = report?.unreadable.length ?? 0;

  async function write(): Promise<void> {
    if (!isReady) return;
    setResult({});
    dialog.current?.showModal();
    try {
      setResult({ text: await writeContract() });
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
        {problem && <p class="notice bad">{problem}</p>}
        <textarea
          id="contract"
          aria-label="The contract"
          readOnly
          wrap="off"
          placeholder="Writing…"
          value={text ?? ""}
        />
        <div class="actions">
          {text && (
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
