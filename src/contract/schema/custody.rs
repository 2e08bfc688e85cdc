//! Keys under guard.

use super::values::{Globs, List, Text, Unset};

schema! {
    /// A key, its home, and who may have it.
    pub struct Custody {
        /// Used in messages.
        pub name: Text,
        /// The key's home.
        pub namespaces: Globs,
        /// Its Secrets there.
        pub names: Globs,
        /// Globs for `User/NAME`, `Group/NAME` and `ServiceAccount/NAMESPACE/NAME`. Default: the ServiceAccounts of its own namespace.
        pub readers: Option<List<Text>>,
        /// Globs for the data keys that anyone may mount. Default `*.crt`.
        pub public_fields: Option<List<Text>>,
        /// `sha256:` and the base64 of the SHA-256 of the DER SubjectPublicKeyInfo.
        #[serde(default)]
        pub public_keys: List<Text>,
    }
}
