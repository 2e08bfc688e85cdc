//! Which keys are under guard, and who may have them.

use super::schema::Custody;

impl Custody {
    /// Whether the Secret of this name is one of the key's own.
    pub fn is_home(&self, namespace: &str, name: &str) -> bool {
        self.namespaces.admits(namespace) && self.names.admits(name)
    }
}
