// What core.js defines. src/lib.rs is its source.

interface Place { kind: string; namespace: string; name: string; line: number }
interface Finding { rule: string; action: "deny" | "warn"; field: string; message: string }
interface Holding {
  place: Place; role: string; owner: string; signer: string; signed_by: number | null; expires: string; exposed: boolean;
}
interface Audit {
  settingsError?: string;
  unreadable: { line: number; problem: string }[];
  checked: { place: Place; findings: Finding[]; labels: Record<string, string | null> }[];
  inventory: Holding[];
}

declare const CORE_BASE64: string;
declare const EXAMPLE: string;
declare const wasm_bindgen: {
  (options: { module_or_path: Uint8Array }): Promise<unknown>;
  /** Returns an `Audit` in JSON. */
  audit(manifests: string, settings: string, namespace: string, now: number): string;
  decode(bytes: Uint8Array): string | undefined;
};
