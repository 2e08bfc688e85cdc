//! Whom a binding grants something to.

use std::fmt;

use crate::resource::{Quoted, QuotedName};

/// A user, a group or a ServiceAccount, spelled as in the settings: `User/NAME`, `Group/NAME` or
/// `ServiceAccount/NAMESPACE/NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Subject(String);

impl Subject {
    /// A ServiceAccount's user name stands for that ServiceAccount.
    pub fn user(name: &str) -> Self {
        let is_part = |part: &str| !part.is_empty() && !part.contains([':', '/']);
        match name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':')) {
            Some((namespace, name)) if is_part(namespace) && is_part(name) => Self::account(namespace, name),
            _ => Self(["User/", name].concat()),
        }
    }

    pub fn group(name: &str) -> Self {
        Self(["Group/", name].concat())
    }

    pub fn account(namespace: &str, name: &str) -> Self {
        Self(["ServiceAccount/", namespace, "/", name].concat())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn as_user(&self) -> Option<&str> {
        self.0.strip_prefix("User/")
    }

    pub fn as_group(&self) -> Option<&str> {
        self.0.strip_prefix("Group/")
    }

    /// The namespace and name of a ServiceAccount.
    pub fn as_account(&self) -> Option<(&str, &str)> {
        self.0.strip_prefix("ServiceAccount/")?.split_once('/')
    }

    /// The namespace, if this is the group of all of its ServiceAccounts.
    pub fn as_accounts_group(&self) -> Option<&str> {
        self.as_group()?.strip_prefix("system:serviceaccounts:")
    }

    /// The namespace, if this is one of its ServiceAccounts or the group of them all.
    pub fn namespace(&self) -> Option<&str> {
        self.as_account().map(|(namespace, _)| namespace).or_else(|| self.as_accounts_group())
    }
}

/// For a message. Each part is cut short by itself, so that a long namespace does not hide the name.
impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_account() {
            Some((namespace, name)) => {
                write!(f, "ServiceAccount/{}/{}", QuotedName(namespace), QuotedName(name))
            }
            None => Quoted(&self.0).fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Subject;

    #[test]
    fn an_account_that_kubernetes_would_refuse_is_not_quoted() {
        assert_eq!(Subject::account("a", "hunter2 S3cret!").to_string(), "ServiceAccount/a/(invalid name)");
    }
}
