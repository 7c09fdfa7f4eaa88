//! What files hold. No live type appears here, except public ones whose serde form is released.
//!
//! These types are frozen: nothing in them is renamed, removed or given a new meaning. A new field
//! needs `#[serde(default)]`, and a `skip_serializing_if` if version 1 has the type too. Readers
//! skip the fields that they do not know.

mod captured;
mod list;
mod report;
pub mod sweep;
mod trace;

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use captured::*;
pub use list::*;
pub use report::*;
pub use trace::*;

/// A byte string. It is borrowed while saving, since a trace can take a gigabyte.
pub struct Bytes<'a>(pub Cow<'a, [u8]>);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes<'_> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        serde_bytes::deserialize(input).map(|bytes: Vec<u8>| Self(bytes.into()))
    }
}
