//! A cluster's PKI as a whole: the index of the input, and the commands that read it.

pub mod impact;
pub mod index;
mod init;
pub mod inventory;

pub use init::init;

impl crate::Place {
    /// `NAMESPACE/NAME`, or the name alone.
    pub fn full_name(&self) -> String {
        match self.namespace.as_str() {
            "" => self.name.clone(),
            namespace => format!("{namespace}/{}", self.name),
        }
    }
}
