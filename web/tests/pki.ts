// Certificates for the tests. Keys are made afresh for each run.
import { KeyObject, webcrypto } from "node:crypto";
import { BasicConstraintsExtension, SubjectAlternativeNameExtension, X509CertificateGenerator } from "@peculiar/x509";
import { object } from "./inputs";

const DAY_MS = 86_400_000;
const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface Identity {
  name: string;
  keys: CryptoKeyPair;
  crt: string;
}

interface Spec {
  /** Without one it signs itself. */
  signer?: Identity;
  days?: number;
  keys?: CryptoKeyPair;
}

async function issue(name: string, isCa: boolean, { signer, days, keys: given }: Spec): Promise<Identity> {
  const keys = given ?? ((await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"])) as CryptoKeyPair);
  const certificate = await X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${signer?.name ?? name}`,
    notBefore: new Date(Date.now() - 10 * DAY_MS),
    notAfter: new Date(Date.now() + (days ?? (isCa ? 3650 : 365)) * DAY_MS),
    publicKey: keys.publicKey,
    signingKey: (signer?.keys ?? keys).privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      isCa ? new BasicConstraintsExtension(true) : new SubjectAlternativeNameExtension([{ type: "dns", value: name }]),
    ],
  });
  return { name, keys, crt: `${certificate.toString("pem")}\n` };
}

export const ca = (name: string, spec: Spec = {}): Promise<Identity> => issue(name, true, spec);
export const leaf = (name: string, spec: Spec = {}): Promise<Identity> => issue(name, false, spec);

export function tls(place: string, { keys, crt }: Identity): object {
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return object("v1", "Secret", place, { type: "kubernetes.io/tls", stringData: { "tls.crt": crt, "tls.key": key } });
}

export const bundle = (place: string, ...cas: Identity[]): object =>
  object("v1", "ConfigMap", place, { data: { "ca.crt": cas.map(({ crt }) => crt).join("") } });
