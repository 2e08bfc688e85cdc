// The tests' manifests. Keys are made afresh for each run.
import { KeyObject, webcrypto } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BasicConstraintsExtension, X509CertificateGenerator } from "@peculiar/x509";

const folder = mkdtempSync(join(tmpdir(), "pki-contract-web-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function file(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export const secret = (metadata: object, stringData: object = {}): object => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata,
  stringData,
});

/** A Secret that the default contract denies: a tenant receives it, and it has a key's header. */
export const leak = (name: string, field = "key"): object =>
  secret({ name, labels: { "apps.cozystack.io/user-secret": "true" } }, { [field]: "-----BEGIN PRIVATE KEY-----" });

export const list = (items: object[]): string => JSON.stringify({ apiVersion: "v1", kind: "List", items });

const DAY_MS = 86_400_000;
const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

interface Signer {
  name: string;
  keys: CryptoKeyPair;
}

const newKeys = (): Promise<CryptoKeyPair> =>
  webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]) as Promise<CryptoKeyPair>;

async function tlsSecret(own: Signer, signer: Signer, days: number): Promise<object> {
  const certificate = await X509CertificateGenerator.create({
    subject: `CN=${own.name}`,
    issuer: `CN=${signer.name}`,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    publicKey: own.keys.publicKey,
    signingKey: signer.keys.privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: own === signer ? [new BasicConstraintsExtension(true)] : [],
  });
  const key = KeyObject.from(own.keys.privateKey).export({ type: "pkcs8", format: "pem" });
  const data = { "tls.crt": certificate.toString("pem"), "tls.key": key };
  return { ...secret({ name: own.name, namespace: "shop" }, data), type: "kubernetes.io/tls" };
}

/** A CA and 1,999 leaves. `leaf-1700` has three and a half days left, and the others a year. */
async function twoThousandSecrets(): Promise<string> {
  const ca = { name: "shop-ca", keys: await newKeys() };
  const secrets = [await tlsSecret(ca, ca, 3650)];
  for (let at = 1; at < 2000; at++) {
    secrets.push(await tlsSecret({ name: `leaf-${at}`, keys: await newKeys() }, ca, at === 1700 ? 3.5 : 365));
  }
  return file("dump.json", list(secrets));
}

let dump: Promise<string> | undefined;

export function largeDump(): Promise<string> {
  dump ??= twoThousandSecrets();
  return dump;
}
