//! Enums whose variants have a name on the command line.

/// A setting with a fixed list of choices.
pub trait Named: Copy + PartialEq + Send + Sync + 'static {
    /// Every choice, in the order that lists show them.
    const ALL: &'static [Self];
    /// The name on the command line.
    fn name(self) -> &'static str;
    /// One line of help.
    #[cfg(feature = "cli")]
    fn help(self) -> &'static str;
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
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            #[cfg(feature = "cli")]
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
                $crate::named::parse($noun, name)
            }
        }
    };
}
pub(crate) use named_enum;

pub fn parse<E: Named>(noun: &str, name: &str) -> crate::Result<E> {
    if let Some(choice) = E::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(name)) {
        return Ok(*choice);
    }
    let names: Vec<_> = E::ALL.iter().map(|choice| choice.name()).collect();
    crate::error::refuse!("there is no {noun} \"{name}\"; {}", crate::text::suggest(name, &names))
}
