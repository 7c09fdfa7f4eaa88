//! The reducer of an operator whose value is one number.

use super::Element;

/// Declares the reducer `$name<T>`, whose items are `T`s and whose value is a `$value`. After
/// `join_lanes` come any of [`ItemReducer`](super::ItemReducer)'s other functions on lanes.
macro_rules! plain_reducer {
    (
        $(#[$doc:meta])*
        $name:ident -> $value:ty {
            identity: $identity:expr,
            lift: |$item:ident| $lift:expr,
            join: |$a:ident, $b:ident| $join:expr,
            join_lanes: |$x:ident, $y:ident| $join_lanes:expr,
            $($form:ident: |$lanes:ident $(, $indices:tt)?| $converted:expr,)*
        }
    ) => {
        $crate::op::reducer::operator_struct!($(#[$doc])* $name);

        impl<T: $crate::op::Element> $crate::op::Reducer for $name<T> {
            type Value = $value;

            #[inline(always)]
            fn init(&self) -> $value {
                $identity
            }

            #[inline(always)]
            fn join(&self, earlier: &mut $value, later: &$value) {
                let ($a, $b) = (*earlier, *later);
                *earlier = $join;
            }

            fn commutes(&self) -> bool {
                DEFINITION.commutes
            }

            fn describe(&self, value: &$value) -> $crate::op::Value {
                $crate::op::Value::from(*value)
            }
        }

        impl<T: $crate::op::Element> $crate::op::ItemReducer for $name<T> {
            type Element = T;
            type Item = T;
            type Stored = $value;
            const OP: $crate::op::Op = $crate::op::Op::$name;

            #[inline(always)]
            fn lift($item: T, _index: usize) -> $value {
                $lift
            }

            #[inline(always)]
            fn store(value: $value) -> $value {
                value
            }

            #[inline(always)]
            fn load(stored: $value) -> $value {
                stored
            }

            #[inline(always)]
            fn join_lanes<V: $crate::op::Vector>([$x, _]: [V; 2], [$y, _]: [V; 2]) -> [V; 2] {
                [$join_lanes; 2]
            }

            $(
                #[inline(always)]
                fn $form<V: $crate::op::Vector>([$lanes, _]: [V; 2] $(, $indices: V)?) -> [V; 2] {
                    [$converted; 2]
                }
            )*
        }
    };
}
pub(super) use plain_reducer;

/// 1 or 0.
#[inline(always)]
pub fn truth<T: Element>(holds: bool) -> T {
    if holds { T::ONE } else { T::ZERO }
}
