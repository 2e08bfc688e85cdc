//! Borrowed JSON. serde's errors quote values, so only the path of an error is ever kept.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::error_path::error_path;
use super::field_path::FieldPath;

/// Declares borrowed views of JSON objects: camelCase keys, each optional, and any others ignored.
#[doc(hidden)]
#[macro_export]
macro_rules! __views {
    ($($(#[doc = $doc:literal])* $seen:vis struct $name:ident<'a> $fields:tt)+) => {$(
        $(#[doc = $doc])*
        #[derive(Default, serde::Deserialize)]
        #[serde(remote = "Self", default, rename_all = "camelCase", bound = "'de: 'a")]
        $seen struct $name<'a> $fields

        impl<'de: 'a, 'a> serde::Deserialize<'de> for $name<'a> {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                Self::deserialize($crate::MapOnly(deserializer))
            }
        }
    )+};
}
pub use __views as views;

/// serde would also read a struct from a list, which Kubernetes refuses. The code for that is left out of the module too.
#[doc(hidden)]
pub struct MapOnly<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for MapOnly<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// A field that is not what its kind says.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub field: FieldPath,
    pub problem: &'static str,
}

impl Fault {
    pub fn new(field: impl Into<FieldPath>, problem: &'static str) -> Self {
        Self { field: field.into(), problem }
    }
}

/// A whole object.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Fault> {
    parse_under(json, None)
}

/// A top-level field of an object, which may be absent.
pub fn parse_field<'a, T: Deserialize<'a> + Default>(
    value: Option<&'a RawValue>,
    field: &'static str,
) -> Result<T, Fault> {
    value.map_or_else(|| Ok(T::default()), |value| parse_under(value.get(), Some(field)))
}

fn parse_under<'a, T: Deserialize<'a>>(json: &'a str, root: Option<&'static str>) -> Result<T, Fault> {
    serde_json::from_str(json).map_err(|error| fault(json, &error, root))
}

fn fault(json: &str, error: &serde_json::Error, root: Option<&'static str>) -> Fault {
    let path = error_path(json, error, root.map(FieldPath::new).unwrap_or_default());
    if error.to_string().starts_with("duplicate field") {
        return Fault::new(path, "is a repeated key; keep one of the two");
    }
    let path = if path.steps().is_empty() { "object".into() } else { path };
    Fault::new(path, "has the wrong type for this kind; compare it with `kubectl explain`")
}

/// The API server writes equal values alike. A file made by hand may order or space them differently.
pub fn are_equal(ours: Option<&RawValue>, theirs: Option<&RawValue>) -> bool {
    const LARGEST_TO_PARSE: usize = 64 << 10;
    let [ours, theirs] = [ours, theirs].map(|value| value.map_or("null", RawValue::get));
    let parse = |json: &str| {
        (json.len() < LARGEST_TO_PARSE)
            .then(|| serde_json::from_str::<serde_json::Value>(json).ok())
            .flatten()
    };
    ours == theirs || parse(ours).is_some_and(|ours| Some(ours) == parse(theirs))
}

/// Each value becomes a slot in memory many times its size in JSON, so their number is limited too.
/// No Secret that fits policy-server's 2 MiB has this many.
pub fn has_too_many_values(json: &str) -> bool {
    const MOST: usize = 250_000;
    const STRUCT_IN_LIST: usize = 8;
    let count = |byte| memchr::memchr_iter(byte, json.as_bytes()).count();
    if json.len() < MOST / 2 || count(b',') + STRUCT_IN_LIST * count(b'{') <= MOST {
        return false;
    }
    let (mut values, mut in_string, mut previous, mut bytes) = (0, false, 0, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            _ if in_string || byte <= b' ' => continue,
            b',' => values += 1,
            b'{' if previous != b':' => values += STRUCT_IN_LIST,
            _ => {}
        }
        previous = byte;
    }
    values > MOST
}

/// A string that is borrowed unless it has escapes. `null` reads as empty, as it does in Go.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Str<'a>(pub Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A string that is not `null`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Borrowing<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Str<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Borrowing>::deserialize(deserializer)?.map(|text| Self(text.0)).unwrap_or_default())
    }
}

/// A `Str` that may be long. serde_json finds the end of bytes with SIMD, and of a string without.
#[derive(Default)]
struct LongString<'a>(Str<'a>);

impl<'de: 'a, 'a> Deserialize<'de> for LongString<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for LongString<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a long string")
    }

    fn visit_none<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E: Error>(self, bytes: &'de [u8]) -> Result<Self, E> {
        Ok(Self(Str(simdutf8::basic::from_utf8(bytes).map_err(E::custom)?.into())))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(Str(simdutf8::basic::from_utf8(bytes).map_err(E::custom)?.to_owned().into())))
    }
}

/// Reads `null` as the default, as Go does.
#[derive(Default)]
pub struct Nullable<T>(pub T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Option::deserialize(deserializer)?.unwrap_or_default()))
    }
}

impl<T> Deref for Nullable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub type Items<T> = Nullable<Vec<T>>;

/// The members of a JSON object, in their order.
pub struct Members<'a, V>(pub Vec<(Str<'a>, V)>);

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Members<'a, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<'a, V>(PhantomData<Members<'a, V>>);

        impl<'de: 'a, 'a, V: Deserialize<'de>> Visitor<'de> for Collect<'a, V> {
            type Value = Members<'a, V>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((Borrowing(key), value)) = map.next_entry()? {
                    members.push((Str(key), value));
                }
                Ok(Members(members))
            }
        }

        deserializer.deserialize_map(Collect(PhantomData))
    }
}

/// A map of strings, sorted by key. It has no `Debug`, since its values may be secret.
#[derive(Clone, Default, PartialEq)]
pub struct Pairs<'a>(Vec<(Str<'a>, Str<'a>)>);

impl<'de: 'a, 'a> Deserialize<'de> for Pairs<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let members = Option::<Members<LongString>>::deserialize(deserializer)?.map(|members| members.0);
        let mut pairs: Vec<_> =
            members.unwrap_or_default().into_iter().map(|(key, value)| (key, value.0)).collect();
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            // Of a repeated key the last one counts, as in Go.
            pairs.reverse();
            pairs.sort_by(|a, b| a.0.cmp(&b.0));
            pairs.dedup_by(|a, b| a.0 == b.0);
        }
        Ok(Self(pairs))
    }
}

impl serde::Serialize for Pairs<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'a> Pairs<'a> {
    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| (**known).cmp(key))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(self.position(key).ok()?).map(|(_, value)| &**value)
    }

    /// By position, as a search numbers them.
    pub fn at(&self, position: usize) -> Option<(&str, &str)> {
        self.0.get(position).map(|(key, value)| (&**key, &**value))
    }

    pub fn set(&mut self, key: impl Into<Cow<'a, str>>, value: impl Into<Cow<'a, str>>) {
        let pair = (Str(key.into()), Str(value.into()));
        match self.position(&pair.0) {
            Ok(at) => {
                if let Some(slot) = self.0.get_mut(at) {
                    *slot = pair;
                }
            }
            Err(at) => self.0.insert(at, pair),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// It has every pair of `other`.
    pub fn includes(&self, other: &Pairs) -> bool {
        other.iter().all(|(key, value)| self.get(key) == Some(value))
    }

    pub fn remove_prefixed(&mut self, prefix: &str) {
        self.0.retain(|(key, _)| !key.starts_with(prefix));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    pub fn into_owned(self) -> Pairs<'static> {
        let owned = |text: Str| Str(text.0.into_owned().into());
        Pairs(self.0.into_iter().map(|(key, value)| (owned(key), owned(value))).collect())
    }

    pub fn into_vec(self) -> Vec<(Str<'a>, Str<'a>)> {
        self.0
    }
}
