//! Where in an object something is: the steps from its root, so that a reader of files can find the line.

use std::borrow::Cow;
use std::fmt;

use super::names::{is_data_key, is_qualified_name};
use super::quote::Quoted;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Key(Cow<'static, str>),
    Index(usize),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(Vec<Step>);

impl FieldPath {
    /// A path that the code knows, such as `spec.isCA`. A key with a dot in it is added with `key`.
    pub fn new(dotted: &'static str) -> Self {
        Self::default().then(dotted)
    }

    /// Goes down more fields that the code knows.
    pub fn then(mut self, dotted: &'static str) -> Self {
        self.0.extend(dotted.split('.').map(|key| Step::Key(key.into())));
        self
    }

    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Step::Key(key.to_owned().into()));
        self
    }

    pub fn index(mut self, at: usize) -> Self {
        self.0.push(Step::Index(at));
        self
    }

    pub fn annotation(key: &str) -> Self {
        Self::new("metadata.annotations").key(key)
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }
}

impl From<&'static str> for FieldPath {
    fn from(dotted: &'static str) -> Self {
        Self::new(dotted)
    }
}

/// A key that Kubernetes would refuse is withheld: `{password:hunter2}` is a map with one such key.
impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parent = "";
        for (at, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) => {
                    let dot = if at == 0 { "" } else { "." };
                    let is_valid = match parent {
                        "data" | "stringData" | "binaryData" => is_data_key(key),
                        // Unlike a label's, an annotation's prefix may have capitals.
                        _ => is_data_key(key) || is_qualified_name(&key.to_ascii_lowercase()),
                    };
                    write!(f, "{dot}{}", Quoted(if is_valid { key } else { "(invalid key)" }))?;
                    parent = key;
                }
            }
        }
        Ok(())
    }
}

impl serde::Serialize for FieldPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Debug for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_keeps_its_dots_and_an_invalid_one_is_withheld() {
        let path = FieldPath::new("spec.rules").index(2).key("ca.crt");
        assert_eq!((path.steps().len(), &*path.to_string()), (4, "spec.rules[2].ca.crt"));
        assert_eq!(FieldPath::annotation("example.org/a").to_string(), "metadata.annotations.example.org/a");
        for typo in ["password:hunter2", "a/b", "a b", ""] {
            assert_eq!(FieldPath::new("stringData").key(typo).to_string(), "stringData.(invalid key)");
        }
    }
}
