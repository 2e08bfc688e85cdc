//! The forms in which a key is found, as messages name them.

pub type Form = &'static str;

pub const PEM: Form = "PEM";
/// A `BEGIN ... PRIVATE KEY` line under which no key was found.
pub const BARE_HEADER: Form = "only its PEM header, with no body that could be read";
pub const PUTTY: Form = "PuTTY";

pub const OPEN_PKCS8: Form = "PKCS#8 with an empty password";
pub const OPEN_PKCS12: Form = "PKCS#12 with an empty password";

pub const ENCRYPTED_PEM: Form = "encrypted PEM";
pub const ENCRYPTED_PKCS8: Form = "encrypted PKCS#8";
pub const ENCRYPTED_PKCS12: Form = "encrypted PKCS#12";
pub const ENCRYPTED_OPENSSH: Form = "encrypted OpenSSH";
pub const ENCRYPTED_OPENPGP: Form = "encrypted OpenPGP";
pub const ENCRYPTED_PUTTY: Form = "encrypted PuTTY";
pub const JAVA_STORE: Form = "a Java key store";

pub const ENCRYPTED: [Form; 7] = [
    ENCRYPTED_PEM,
    ENCRYPTED_PKCS8,
    ENCRYPTED_PKCS12,
    ENCRYPTED_OPENSSH,
    ENCRYPTED_OPENPGP,
    ENCRYPTED_PUTTY,
    JAVA_STORE,
];

pub const AGE: Form = "age";
pub const NATS: Form = "a NATS seed";
pub const OPENPGP: Form = "OpenPGP";
pub const WIREGUARD: Form = "WireGuard";

/// These systems have keys of their own, which no certificate is made for.
pub const OUTSIDE_X509: [Form; 4] = [AGE, NATS, OPENPGP, WIREGUARD];
