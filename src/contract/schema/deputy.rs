//! Controllers that act for others. Only the command line and the page read this.

use super::values::{Globs, List, Text, Unset, words};

words!(
    /// What the writer of a deputy's objects gets: the rights of the deputy's `account`, the Secrets and
    /// accounts of the object's `namespace`, a `signature`, or something `unknown`.
    Gives { Account = "account", Namespace = "namespace", Signature = "signature", Unknown = "unknown", }
);

words!(
    /// Where a deputy's objects count. `cluster` is for kinds that have no namespace.
    Watches { AllNamespaces = "all-namespaces", OwnNamespace = "own-namespace", Cluster = "cluster", }
);

schema! {
    /// A controller that acts for whoever writes its objects.
    pub struct Deputy {
        /// Used in answers. It replaces a built-in deputy of the same name.
        pub name: Text,
        /// Globs for its container's name, its program, or its image without the tag.
        pub containers: Globs,
        /// The objects that it acts on, each as `PLURAL.GROUP`.
        pub resources: List<Text>,
        pub gives: Gives,
        /// Default `all-namespaces`.
        pub watches: Option<Watches>,
        /// The argument, as `--FLAG=VALUE`, with which it watches only its own namespace.
        pub own_namespace_with: Option<Text>,
        /// The flag with which it acts as an account of the object's namespace, and not as itself.
        pub confined_by: Option<Text>,
        /// An object, as `Kind/NAME`, that shows that it is installed.
        pub installed_with: Option<Text>,
    }
}
