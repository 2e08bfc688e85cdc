// What the page and the worker tell each other. The answers are written by web/src/lib.rs.

export interface InputFile {
  name: string;
  /** Absent if the browser could not read it. */
  bytes?: Uint8Array;
}

export interface Request {
  files: InputFile[];
  settings: string;
  namespace: string;
  /** In Unix seconds, as every time here. */
  now: number;
}

export interface Place {
  kind: string;
  namespace: string;
  name: string;
  file: string;
  line: number;
}

export interface Finding extends Place {
  rule: string;
  action: "deny" | "warn";
  field: string;
  message: string;
  fieldLine: number;
}

/** One row of the inventory. Text that is not known is empty. */
export interface Holding {
  place: Place;
  role: string;
  owner: string;
  subject: string;
  issuer: string;
  signer: string;
  /** The row of the CA whose signature was verified. */
  signed_by: number | null;
  /** The row that has the same certificate with its key, or else its first copy. */
  same_as: number | null;
  expires: string;
  not_after: number | null;
  renewed_by: string;
  /** Whether others can get it, in the words of `pki-contract inventory`. */
  exposure: string;
  /** For a guarded key, how many subjects can get it that should not. */
  reachable_by: number | null;
  field: string;
  has_key: boolean;
  is_ca: boolean;
  dns_names: string[];
}

export interface Labelled {
  place: Place;
  /** A label that would be removed is null. */
  labels: Record<string, string | null>;
}

export interface Unreadable {
  file: string;
  line: number;
  problem: string;
}

export interface Report {
  now: number;
  objects: number;
  checked: number;
  unreadable: Unreadable[];
  passedOver: { file: string; line: number; noun: string; why: string }[];
  hasNoEntry: boolean;
  lacksBindings: boolean;
  findings: Finding[];
  excepted: number;
  staleExceptions: { index: number; reason: string; hasExpired: boolean }[];
  labelled: Labelled[];
  inventory: Holding[];
}

export interface Access {
  subject: string;
  way: string;
  through: string[];
  trusted: boolean;
  reader: boolean;
}

export interface Reach {
  access: Access[];
  /** What the input lacks for a full answer. */
  lacks: string[];
}
