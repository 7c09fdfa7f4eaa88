//! Turns the list of operators into [`Op`](super::Op), and into the only matches on it.

/// Each entry is a module and its reducer, which `pub` exports. The module must have:
///
/// - `DEFINITION`, a [`Definition`](super::Definition);
/// - `loops`, which hands its reducer to the CPU's [`Loops`](super::Loops);
/// - `reference`, which hands its serial reference to a [`Check`](super::reference::Check).
macro_rules! operators {
    ($($(#[$default:meta])? $visibility:vis $module:ident::$name:ident,)*) => {
        $(
            #[allow(unused_imports, reason = "a private reducer is imported for its link in the docs")]
            $visibility use $module::$name;
        )*

        /// A built-in operator.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        #[allow(rustdoc::private_intra_doc_links)]
        pub enum Op {
            $(
                #[doc = concat!("Joins by [`", stringify!($name), "`].")]
                $(#[$default])?
                $name,
            )*
        }

        impl Op {
            const LIST: &[Self] = &[$(Self::$name),*];

            pub(crate) const fn definition(self) -> &'static Definition {
                match self { $(Self::$name => &$module::DEFINITION,)* }
            }
        }

        impl Operation {
            /// Gives `loops` this operation's reducer, as a type that they can be compiled for.
            pub fn with_loops<L: Loops>(&self, loops: L) -> L::Output {
                with_element!(self.element, T => match self.op {
                    $(Op::$name => $module::loops::<T, L>(self, loops),)*
                })
            }

            /// Gives `check` this operation's serial reference.
            pub fn with_reference<C: reference::Check>(
                &self,
                rounding: reference::Rounding,
                check: C,
            ) -> C::Output {
                match self.op { $(Op::$name => $module::reference(self, rounding, check),)* }
            }
        }
    };
}
pub(super) use operators;
