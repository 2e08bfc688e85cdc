import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Report } from "../core/shapes";
import { ContractWriter } from "./contract";
import { chosenPresets, withPreset } from "./presets";

interface Props {
  text: string;
  onChange: (text: string) => void;
  /** Present if it is of the current input. */
  report?: Report;
}

export function Settings({ text, onChange, report }: Props): JSX.Element {
  const chosen = useMemo(() => chosenPresets(text), [text]);
  return (
    <section class="card" aria-labelledby="settings-title">
      <h2 id="settings-title">Contract</h2>
      <p class="hint">The contract says who owns each key and who may have it. Start from one that fits your input.</p>
      <ContractWriter report={report} onUse={onChange} />
      <label for="settings">
        Settings <small>the contract, in YAML or JSON</small>
      </label>
      <textarea
        id="settings"
        rows={5}
        wrap="off"
        autocomplete="off"
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <fieldset id="presets" disabled={!chosen}>
        <legend>Presets</legend>
        <p class="hint">
          {chosen
            ? "A preset is a ready-made part of the contract for one product. Tick those that your cluster runs."
            : "The settings must be valid YAML or JSON before a preset can be ticked."}
        </p>
        <div class="presets">
          {PRESETS.map(({ name, description }) => (
            <label key={name}>
              <input
                type="checkbox"
                value={name}
                checked={chosen?.includes(name) ?? false}
                onChange={(event) => onChange(withPreset(text, name, event.currentTarget.checked))}
              />
              <span>{name}</span>
              <small>{description}</small>
            </label>
          ))}
        </div>
      </fieldset>
    </section>
  );
}
