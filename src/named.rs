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
    crate::error::refuse!("there is no {noun} \"{name}\"; {}", crate::text::suggest(name, &names))
}
