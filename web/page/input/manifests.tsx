import type { JSX } from "preact";
import { useCallback, useRef } from "preact/hooks";
import { number, printable } from "../words";
import { exampleSources, freeName, isExample, type OpenFile, readFiles, type Sources, withFiles } from "./sources";
import { useDrop } from "./use-drop";

/** A browser lays out all of a text area at each keystroke, so a longer paste is kept as a file. */
const LONGEST_PASTE = 200_000;

interface Props {
  sources: Sources;
  onChange: (update: (sources: Sources) => Sources) => void;
  namespace: string;
  onNamespace: (namespace: string) => void;
}

export function Manifests({ sources, onChange, namespace, onNamespace }: Props): JSX.Element {
  const chooser = useRef<HTMLInputElement>(null);
  const open = useCallback(
    async (chosen: File[]): Promise<void> => {
      const files = await readFiles(chosen);
      if (files.length > 0) onChange((old) => withFiles(old, files));
    },
    [onChange],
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
    const bytes = new TextEncoder().encode(pasted);
    const text = area.value.slice(0, area.selectionStart) + area.value.slice(area.selectionEnd);
    onChange(({ files }) => withFiles({ text, files }, [{ name: freeName("pasted text", files), bytes }]));
  }

  const setText = (text: string): void => onChange((old) => ({ ...old, text }));
  const remove = (file: OpenFile): void =>
    onChange((old) => ({ ...old, files: old.files.filter(({ name }) => name !== file.name) }));

  return (
    <section class="card" aria-labelledby="manifests-title">
      <h2 id="manifests-title">Manifests</h2>
      {isExample(sources) && (
        <p class="notice" id="example">
          <strong>This is an example:</strong> a small cluster with mistakes in it, as seen on {EXAMPLE.day}. Open your
          own files, or{" "}
          <button type="button" class="link" onClick={() => setText("")}>
            clear it
          </button>{" "}
          and paste.
        </p>
      )}
      <div class={isDragging ? "drop dragging" : "drop"}>
        <button type="button" class="primary" onClick={() => chooser.current?.click()}>
          Open files
        </button>
        <span>or drop YAML or JSON on the page</span>
        <input id="files" type="file" multiple hidden ref={chooser} onChange={(event) => choose(event.currentTarget)} />
      </div>
      {sources.files.length > 0 && <FileList files={sources.files} onRemove={remove} />}
      <label for="manifests">Text</label>
      <textarea
        id="manifests"
        rows={9}
        wrap="off"
        autocomplete="off"
        placeholder="Paste what this prints:&#10;kubectl get secrets -A -o yaml"
        value={sources.text}
        onInput={(event) => setText(event.currentTarget.value)}
        onPaste={(event) => paste(event, event.currentTarget)}
      />
      {!sources.text && sources.files.length === 0 && (
        <button type="button" class="link" onClick={() => onChange(() => exampleSources)}>
          Show the example
        </button>
      )}
      <label for="namespace">
        Default namespace <small>for objects that name none</small>
      </label>
      <input
        id="namespace"
        type="text"
        autocomplete="off"
        autocapitalize="off"
        placeholder="default"
        value={namespace}
        onInput={(event) => onNamespace(event.currentTarget.value)}
      />
    </section>
  );
}

function FileList({ files, onRemove }: { files: OpenFile[]; onRemove: (file: OpenFile) => void }): JSX.Element {
  return (
    <ul class="files" id="opened" aria-label="Open files">
      {files.map((file) => (
        <li key={file.name}>
          <span>{printable(file.name)}</span>
          <small>
            {file.isReplacement && "replaced, "}
            {number(Math.ceil((file.bytes?.length ?? 0) / 1000))} kB
          </small>
          <button type="button" class="link" aria-label={`Remove ${file.name}`} onClick={() => onRemove(file)}>
            Remove
          </button>
        </li>
      ))}
    </ul>
  );
}
