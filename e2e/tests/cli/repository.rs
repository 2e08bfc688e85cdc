//! Checking a repository of manifests.
