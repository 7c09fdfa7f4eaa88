//! Turns the table of settings into [`RunSpec`], a lesson's changes to one, and [`Setting`].

use std::fmt;

use super::{AUTO, Choice, Kind, RunSpec, Setting};
use crate::Result;
use crate::error::within;

/// Tells a setting that is left out from one that is set to `None`.
pub(super) mod if_present {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(value: &Option<T>, out: S) -> Result<S::Ok, S::Error> {
        match value {
            Some(value) => value.serialize(out),
            None => out.serialize_none(),
        }
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Option<T>, D::Error> {
        T::deserialize(input).map(Some)
    }
}

/// Each row is a field of [`RunSpec`]. Each of the `parts` lies inside one, where `$find` finds it.
macro_rules! settings {
    (
        fields {$(
            $(#[doc = $doc:literal])*
            $setting:ident, $field:ident as $key:literal: $type:ty = $default:expr => $row:expr;
        )*}
        parts {$(
            #[doc = $part_doc:literal]
            $part:ident as $part_key:literal: $part_type:ty, $holder:ident in $find:pat = $whole:ident => $part_row:expr;
        )*}
    ) => {
        /// Everything that defines a run. Start from the default and set fields.
        ///
        /// `None` means automatic. A setting that the algorithm or backend has no use for is
        /// ignored, and the plan's notes say so.
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct RunSpec {
            $($(#[doc = $doc])* #[serde(rename = $key)] pub $field: $type,)*
        }

        impl Default for RunSpec {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl RunSpec {
            /// The fields that differ from `other`'s.
            pub(crate) fn differing(&self, other: &Self) -> Vec<Setting> {
                [$((self.$field != other.$field).then_some(Setting::$setting)),*].into_iter().flatten().collect()
            }

            /// Gives `setting` the value that it has in `other`.
            pub(crate) fn take(&mut self, setting: Setting, other: &Self) {
                match setting {
                    $(Setting::$setting => self.$field.clone_from(&other.$field),)*
                    $(Setting::$part => setting.set(self, &setting.get(other)),)*
                }
            }
        }

        /// Leaves the defaults out.
        impl serde::Serialize for RunSpec {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let changed = self.differing(&Self::default());
                let mut fields = serializer.serialize_struct("RunSpec", changed.len())?;
                $(if changed.contains(&Setting::$setting) {
                    fields.serialize_field($key, &self.$field)?;
                })*
                fields.end()
            }
        }

        /// Some of a run's settings, as a step of a lesson gives them.
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Changes {
            $(#[serde(rename = $key, with = "super::setting::if_present", skip_serializing_if = "Option::is_none")]
            pub(super) $field: Option<$type>,)*
        }

        impl Changes {
            /// Those that turn `from` into `to`.
            #[cfg(feature = "gui")]
            pub fn between(from: &RunSpec, to: &RunSpec) -> Self {
                Self { $($field: (from.$field != to.$field).then(|| to.$field.clone()),)* }
            }

            pub fn applied_to(&self, run: RunSpec) -> RunSpec {
                let mut run = RunSpec { $($field: self.$field.clone().unwrap_or(run.$field),)* };
                // Either kind of operator takes the other's place.
                match (&self.kernel, self.op) {
                    (Some(Some(_)), None) => run.op = Default::default(),
                    (None, Some(_)) => run.kernel = None,
                    _ => {}
                }
                run
            }
        }

        /// A row of the table of settings. Saved sweeps hold these names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
        pub enum Setting {
            $($setting,)*
            $($part,)*
        }

        impl Setting {
            pub const ALL: &[Self] = &[$(Self::$setting,)* $(Self::$part,)*];

            pub fn row(self) -> &'static SettingRow {
                static ROWS: &[SettingRow] = &[$($row,)* $($part_row,)*];
                &ROWS[self as usize]
            }

            /// Its name in presets, JSON and CSV.
            pub fn key(self) -> &'static str {
                [$($key,)* $($part_key,)*][self as usize]
            }

            #[cfg(feature = "cli")]
            pub fn help(self) -> &'static str {
                [$(concat!($($doc),*),)* $($part_doc,)*][self as usize].trim_ascii()
            }

            pub fn kind(self) -> Kind {
                [$(<$type as Field>::KIND,)* $(<$part_type as Field>::KIND,)*][self as usize]
            }

            /// Its value in `spec`.
            pub fn get(self, spec: &RunSpec) -> Choice {
                match self {
                    $(Self::$setting => spec.$field.to_choice(),)*
                    $(Self::$part => if let $find = &spec.$whole { $holder.to_choice() } else { Choice::Auto },)*
                }
            }

            /// Puts `choice` into `spec`, if it is of this setting's kind.
            pub fn set(self, spec: &mut RunSpec, choice: &Choice) {
                fn put<T: Field>(field: &mut T, choice: &Choice) {
                    T::from_choice(choice).into_iter().for_each(|value| *field = value);
                }
                match self {
                    $(Self::$setting => put(&mut spec.$field, choice),)*
                    $(Self::$part => if let $find = &mut spec.$whole { put($holder, choice) },)*
                }
            }
        }
    };
}
pub(super) use settings;

impl Setting {
    /// Those that a sweep can vary.
    pub fn swept() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(|setting| setting.row().sweep.is_some())
    }

    pub fn title(self) -> &'static str {
        self.row().title
    }

    /// What a run gets when nobody sets it.
    pub fn automatic(self) -> Choice {
        self.get(&RunSpec::default())
    }

    /// One value as people type it. `auto` stands for the default.
    pub fn parse(self, text: &str) -> Result<Choice> {
        match self.kind() {
            Kind::Count | Kind::Integer | Kind::Shape | Kind::Bounds | Kind::Text
                if text.eq_ignore_ascii_case(AUTO) =>
            {
                Ok(self.automatic())
            }
            kind => kind.parse(text),
        }
    }

    /// Refuses a count outside the row's limit.
    pub fn check(self, count: u64) -> Result<u64> {
        let limit = self.row().limit.as_ref();
        limit.map_or(Ok(count), |limit| within(limit.what, count, limit.allowed.clone(), limit.why))
    }
}

/// Its name on the command line.
impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.key().replace('_', "-"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_takes_a_value_as_text_and_changes_only_its_own_field() {
        for &setting in Setting::ALL {
            let text = match setting.kind() {
                Kind::Count => "3",
                Kind::Integer => "-3",
                Kind::Shape => "4x5",
                Kind::Bounds => "-4x5",
                Kind::Name { entries, .. } => {
                    entries().iter().rfind(|it| Choice::Name(it.name) != setting.automatic()).unwrap().name
                }
                Kind::Switch if setting.automatic() == Choice::Switch(true) => "false",
                Kind::Switch => "true",
                Kind::Text | Kind::Path => "a b",
                Kind::Compound => continue,
            };
            let mut spec = RunSpec::default();
            setting.set(&mut spec, &setting.parse(text).unwrap());
            assert_eq!(setting.get(&spec).to_string(), text);
            let field = if setting == Setting::Length { Setting::Data } else { setting };
            assert_eq!(spec.differing(&RunSpec::default()), [field]);
        }
    }
}
