//! Strings and lists that are either compiled into the module or read from the user's settings.
//! Their `Debug` output is the Rust expression that builds them, which `build.rs` relies on.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Whether leaving a field out means the same as writing it.
pub trait Unset {
    fn is_unset(&self) -> bool {
        false
    }
}

impl Unset for Text {}

impl Unset for bool {
    fn is_unset(&self) -> bool {
        !self
    }
}

impl<T> Unset for Option<T> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }
}

impl<T> Unset for List<T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

impl Unset for Globs {
    fn is_unset(&self) -> bool {
        self.0.is_empty()
    }
}

impl Unset for TextMap {
    fn is_unset(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Deserialize)]
#[serde(from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub enum Text {
    Static(#[serde(skip)] &'static str),
    Owned(String),
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::Owned(text)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Static(text) => text,
            Self::Owned(text) => text,
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Text::Static({:?})", &**self)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}

/// Reads `null` as empty: that is what a YAML key with nothing under it becomes.
#[derive(Clone, Deserialize)]
#[serde(from = "Option<Vec<T>>")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub enum List<T: 'static> {
    Static(&'static [T]),
    Owned(Vec<T>),
}

impl<T> List<T> {
    pub const EMPTY: Self = Self::Static(&[]);
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> From<Option<Vec<T>>> for List<T> {
    fn from(items: Option<Vec<T>>) -> Self {
        items.map_or(Self::EMPTY, Self::Owned)
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Static(items) => items,
            Self::Owned(items) => items,
        }
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "List::Static(&{:?})", &**self)
    }
}

impl<T: fmt::Display> fmt::Display for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((first, rest)) = self.split_first() else { return f.write_str("none") };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|item| write!(f, ", {item}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Option<BTreeMap<String, Text>>")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct TextMap(pub List<(Text, Text)>);

impl From<Option<BTreeMap<String, Text>>> for TextMap {
    fn from(map: Option<BTreeMap<String, Text>>) -> Self {
        Self(List::Owned(map.into_iter().flatten().map(|(key, value)| (key.into(), value)).collect()))
    }
}

impl Serialize for TextMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// Globs, any of which may fit. `*` crosses dots, a leading `!` excludes, and case matters.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("minItems" = 1)))]
pub struct Globs(#[cfg_attr(test, schemars(with = "Vec<String>"))] pub List<Text>);

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let globs = Vec::<Text>::deserialize(deserializer)?;
        if globs.is_empty() {
            Err(Error::custom("an empty list matches nothing; give a glob or leave the field out"))
        } else if globs.iter().all(|glob| glob.starts_with('!')) {
            Err(Error::custom("a list of exclusions alone matches nothing; add \"*\" to it"))
        } else {
            Ok(Self(List::Owned(globs)))
        }
    }
}

/// One name, or a list of names.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a name or a list of names")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Names {
    One(Text),
    Many(List<Text>),
}

impl Deref for Names {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

/// Defines an enum that is written as one of a few words.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub enum $name {
            $(#[serde(rename = $word)] $variant,)+
        }

        #[allow(dead_code, reason = "not every set of words is listed or printed")]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl Unset for $name {}

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.word())
            }
        }
    };
}
pub(super) use words;
