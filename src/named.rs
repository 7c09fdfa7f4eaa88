//! Enums whose variants have a name on the command line.

/// One choice of a [`Named`] enum, as people see it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Its name on the command line.
    pub name: &'static str,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub help: &'static str,
}

/// A setting with a fixed list of choices.
pub trait Named: Copy + PartialEq + Send + Sync + 'static {
    /// What one of its choices is called, such as "schedule".
    const NOUN: &'static str;
    /// Every choice, in the order that lists show them.
    const ALL: &'static [Self];
    /// The name on the command line.
    fn name(self) -> &'static str;
    /// One line of help.
    fn help(self) -> &'static str;

    fn entries() -> Vec<Entry> {
        Self::ALL.iter().map(|choice| Entry { name: choice.name(), help: choice.help() }).collect()
    }
}

/// Declares a [`Named`] enum. Each variant's one-line doc comment is also its help text.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        pub enum $enum:ident as $noun:literal {
            $(#[doc = $help:literal] $(#[$default:ident])? $variant:ident = $name:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $enum {
            $(#[doc = $help] $(#[$default])? $variant,)*
        }

        impl $crate::named::Named for $enum {
            const NOUN: &'static str = $noun;
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            fn help(self) -> &'static str {
                match self { $(Self::$variant => $help.trim(),)* }
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad($crate::named::Named::name(*self))
            }
        }

        impl std::str::FromStr for $enum {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                $crate::named::parse(name)
            }
        }
    };
}
pub(crate) use named_enum;

pub fn parse<E: Named>(name: &str) -> crate::Result<E> {
    position(E::NOUN, &E::entries(), name).map(|position| E::ALL[position])
}

/// Where `name` is among `entries`, whatever its case.
pub fn position(noun: &str, entries: &[Entry], name: &str) -> crate::Result<usize> {
    if let Some(position) = entries.iter().position(|entry| entry.name.eq_ignore_ascii_case(name)) {
        return Ok(position);
    }
    let names: Vec<_> = entries.iter().map(|entry| entry.name).collect();
    crate::error::refuse!("there is no {noun} \"{name}\"; {}", hint(name, &names))
}

/// Lines such as `argmin, idxmin = here it is {minloc}`.
const OTHER_NAMES: &str = include_str!("../assets/other-names.txt");

/// A name less what varies from one language to the next: case, word breaks and any namespace.
fn bare(name: &str) -> String {
    let own = name.rsplit([':', '.']).next().unwrap_or(name).to_lowercase();
    own.trim_start_matches("schedule").replace(['-', '_', ' ', '(', ')', '<', '>'], "")
}

/// The hint of a line of [`OTHER_NAMES`], if all the names in its braces are among `known`.
fn filled(hint: &str, known: &[&str]) -> Option<String> {
    let spelt = |(position, piece): (usize, &str)| match position % 2 {
        0 => Some(piece.to_owned()),
        _ => known.iter().find(|name| bare(name) == bare(piece)).map(|name| format!("\"{name}\"")),
    };
    hint.split(['{', '}']).enumerate().map(spelt).collect()
}

fn other_names() -> impl Iterator<Item = (Vec<&'static str>, &'static str)> {
    let lines = OTHER_NAMES.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(" = ")).map(|(names, hint)| (names.split(", ").collect(), hint))
}

/// The tail of a message about an unknown name. Other libraries' names are not taken as they are,
/// since one word can mean two things: `dynamic` does in OpenMP and in Kokkos.
pub fn hint(unknown: &str, known: &[&str]) -> String {
    if let Some(name) = known.iter().find(|name| bare(name) == bare(unknown)) {
        return format!("did you mean \"{name}\"?");
    }
    // OpenMP writes a chunk after the schedule's name.
    let typed =
        bare(&unknown.split_once(',').map_or(unknown.to_owned(), |(name, _)| format!("{name},chunk")));
    let lines = other_names().filter(|(names, _)| names.iter().any(|name| bare(name) == typed));
    let found = lines.filter_map(|(_, hint)| filled(hint, known)).next();
    found.unwrap_or_else(|| crate::text::suggest(unknown, known))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Algorithm, Backend, CostUnit, ElementType, Generator, Join, Op, Order, Schedule};

    fn names<E: Named>() -> Vec<&'static str> {
        E::ALL.iter().map(|choice| choice.name()).collect()
    }

    #[test]
    fn every_other_name_gets_its_own_hint() {
        let lists = [
            names::<Schedule>(),
            names::<Algorithm>(),
            names::<Op>(),
            names::<ElementType>(),
            names::<Backend>(),
            names::<Join>(),
            names::<Order>(),
            names::<Generator>(),
            names::<CostUnit>(),
        ];
        let lines = OTHER_NAMES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        assert_eq!(other_names().count(), lines.count());
        for (others, text) in other_names() {
            let known = lists.iter().find(|known| filled(text, known).is_some()).expect(text);
            for other in others {
                assert_eq!(Some(hint(other, known)), filled(text, known), "{other}");
            }
        }
    }

    #[test]
    fn a_name_is_known_however_it_is_written() {
        for (typed, known, words) in [
            ("Kokkos::Dynamic", names::<Schedule>(), "OpenMP's dynamic is \"shared-queue\""),
            ("static, 4", names::<Schedule>(), "\"cyclic\""),
            ("shared_queue", names::<Schedule>(), "did you mean \"shared-queue\""),
            ("Dynamic", vec!["Static", "Stealing", "SharedQueue"], "Kokkos's Dynamic is \"Stealing\""),
            ("Hillis_Steele", names::<Algorithm>(), "\"kogge-stone\""),
            ("np.float64", names::<ElementType>(), "\"f64\""),
            ("dynamic", names::<Op>(), "choose from sum"),
        ] {
            assert!(hint(typed, &known).contains(words), "{}", hint(typed, &known));
        }
    }
}
