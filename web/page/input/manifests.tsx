import type { JSX } from "preact";
import { useCallback, useRef } from "preact/hooks";
import { Problem } from "../text";
import { number, printable } from "../words";
import { type OpenFile, readFiles, type Sources, withEarlierPaste, withFiles, withPaste } from "./sources";
import { useDrop } from "./use-drop";

/** A browser lays out all of a text area at each keystroke, so a longer paste is kept as a file. */
const LONGEST_PASTE = 200_000;

interface Props {
  sources: Sources;
  onChange: (update: (sources: Sources) => Sources) => void;
  namespace: string;
  onNamespace: (namespace: string) => void;
  /** What is wrong with the namespace. */
  problem?: string;
}

export function Manifests({ sources, onChange, namespace, onNamespace, problem }: Props): JSX.Element {
  const chooser = useRef<HTMLInputElement>(null);
  const change = useCallback(
    (part: (old: Sources) => Partial<Sources>) =>
      onChange((old) => ({ ...old, ...part(old), revision: old.revision + 1 })),
    [onChange],
  );
  const open = useCallback(
    async (chosen: File[]): Promise<void> => {
      const added = await readFiles(chosen);
      if (added.length > 0) change(({ files }) => ({ files: withFiles(files, added) }));
    },
    [change],
  );
  const isDragging = useDrop(open);

  function choose(input: HTMLInputElement): void {
    open([...(input.files ?? [])]);
    // Or else choosing the same file again would be no change.
    input.value = "";
  }

  function paste(event: ClipboardEvent, area: HTMLTextAreaElement): void {
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    if (pasted.length <= LONGEST_PASTE) return;
    event.preventDefault();
    const text = area.value.slice(0, area.selectionStart) + area.value.slice(area.selectionEnd);
    change(({ files }) => ({ text, files: withPaste(files, pasted) }));
  }

  return (
    <section class={isDragging ? "card dragging" : "card"} aria-labelledby="manifests-title">
      <div class="headline">
        <h2 id="manifests-title">Manifests</h2>
        <span class="hint">Drop YAML or JSON anywhere on the page, or</span>
        <button type="button" class="primary" onClick={() => chooser.current?.click()}>
          Open files
        </button>
        <input id="files" type="file" multiple hidden ref={chooser} onChange={(event) => choose(event.currentTarget)} />
      </div>
      {sources.files.length > 0 && <FileList files={sources.files} onChange={(files) => change(() => ({ files }))} />}
      <textarea
        id="manifests"
        aria-label="Manifests as text"
        rows={3}
        wrap="off"
        autocomplete="off"
        placeholder="Or paste what this prints:&#10;kubectl get secrets -A -o yaml"
        value={sources.text}
        onInput={({ currentTarget: { value } }) => change(() => ({ text: value }))}
        onPaste={(event) => paste(event, event.currentTarget)}
      />
      <label class="beside">
        Namespace for objects that name none
        <input
          id="namespace"
          type="text"
          autocomplete="off"
          autocapitalize="off"
          aria-invalid={problem !== undefined}
          aria-describedby="namespace-problem"
          value={namespace}
          onInput={(event) => onNamespace(event.currentTarget.value)}
        />
      </label>
      <Problem id="namespace-problem" text={problem} />
    </section>
  );
}

function FileList({ files, onChange }: { files: OpenFile[]; onChange: (files: OpenFile[]) => void }): JSX.Element {
  return (
    <ul class="files" id="opened" aria-label="Open files">
      {files.map((file) => (
        <li key={file.name}>
          <span>{printable(file.name)}</span>
          <small>
            {file.name !== file.givenName && "checked beside another of this name, "}
            {file.earlier && "replaced the earlier paste, "}
            {number(Math.ceil((file.bytes?.length ?? 0) / 1000))} kB
          </small>
          {file.earlier && (
            <button type="button" class="link" onClick={() => onChange(withEarlierPaste(files, file))}>
              Keep both
            </button>
          )}
          <button
            type="button"
            class="link"
            aria-label={`Remove ${file.name}`}
            onClick={() => onChange(files.filter((other) => other !== file))}
          >
            Remove
          </button>
        </li>
      ))}
    </ul>
  );
}
