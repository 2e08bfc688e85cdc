//! A cluster's PKI as a whole: the index of the input, and the commands that read it.

pub mod index;
