//! Certificate chains.
