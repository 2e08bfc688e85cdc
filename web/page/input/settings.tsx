import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Checked } from "../core/use-audit";
import { Problem, Prose } from "../text";
import { ContractWriter } from "./contract";
import { chosenPresets, withPreset } from "./presets";

interface Props {
  text: string;
  onChange: (text: string) => void;
  /** Present if it is of the current input. */
  checked?: Checked;
  isExample: boolean;
  problem?: string;
}

export function Settings({ text, onChange, checked, isExample, problem }: Props): JSX.Element {
  const [earlier, setEarlier] = useState<string[]>([]);

  function replace(contract: string): void {
    if (text.trim() && text !== contract) setEarlier([...earlier, text]);
    onChange(contract);
  }

  function undo(): void {
    onChange(earlier.at(-1) ?? text);
    setEarlier(earlier.slice(0, -1));
  }

  return (
    <section class="card" aria-labelledby="settings-title">
      <div class="headline">
        <h2 id="settings-title">Contract</h2>
        <span class="hint">It says who owns each key, and who may have it.</span>
        <ContractWriter checked={checked} onUse={isExample ? undefined : replace} />
      </div>
      <textarea
        id="settings"
        aria-label="Settings"
        aria-invalid={problem !== undefined}
        aria-describedby="settings-problem"
        rows={5}
        wrap="off"
        autocomplete="off"
        placeholder="Settings, in YAML or JSON.&#10;With none, Cozystack's contract holds."
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <Problem id="settings-problem" text={problem} />
      {earlier.length > 0 && (
        <p class="notice">
          The written contract replaced your settings.{" "}
          <button type="button" class="link" id="undo" onClick={undo}>
            Undo
          </button>
        </p>
      )}
      <Presets text={text} onChange={onChange} />
    </section>
  );
}

function Presets({ text, onChange }: Pick<Props, "text" | "onChange">): JSX.Element {
  const chosen = useMemo(() => chosenPresets(text), [text]);
  const [refused, setRefused] = useState<{ name: string; text: string }>();

  function tick(name: string, isChosen: boolean): void {
    const changed = withPreset(text, name, isChosen);
    if (changed === undefined) setRefused({ name, text });
    else onChange(changed);
  }

  return (
    <details id="presets">
      <summary>
        Presets{chosen && `: ${chosen.length > 3 ? `${chosen.length} ticked` : chosen.join(", ") || "none"}`}
      </summary>
      <p class="hint">
        {chosen
          ? "A preset is a ready-made part of the contract for one product. Tick those that your cluster runs."
          : "The settings must be valid YAML or JSON before a preset can be ticked."}
      </p>
      <Problem
        id="presets-problem"
        text={
          refused?.text === text
            ? `Change ${refused.name} in the text above. A tick cannot do it without losing something that you wrote.`
            : undefined
        }
      />
      <fieldset class="presets" aria-label="Presets" disabled={!chosen}>
        {PRESETS.map(({ name, description }) => (
          <label key={name}>
            <input
              type="checkbox"
              value={name}
              checked={chosen?.includes(name) ?? false}
              onChange={(event) => tick(name, event.currentTarget.checked)}
            />
            <span>{name}</span>
            <small>
              <Prose text={description} />
            </small>
          </label>
        ))}
      </fieldset>
    </details>
  );
}
