//! The example in each rule's documentation.
