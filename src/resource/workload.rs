//! Pods and the kinds that have a Pod template.
