//! The reducer of an operator that finds a value and its index.

/// A value and where it was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Located<T> {
    /// The value.
    pub value: T,
    /// Its index, or `usize::MAX` while no item has been seen.
    pub index: usize,
}

/// Declares the reducer `$name<T>`, which keeps the item whose `$key` `$beats` the others.
macro_rules! located_reducer {
    ($(#[$doc:meta])* $name:ident, $start:ident, $key:ident, $beats:tt, $end:expr) => {
        $crate::op::reducer::operator_struct!($(#[$doc])* $name);

        impl<T: Element> $crate::op::Reducer for $name<T> {
            type Value = Located<T>;

            #[inline(always)]
            fn init(&self) -> Located<T> {
                Located { value: T::$start, index: usize::MAX }
            }

            #[inline(always)]
            fn join(&self, earlier: &mut Located<T>, later: &Located<T>) {
                let (held, offered) = (earlier.value.$key(), later.value.$key());
                if (offered $beats held) | ((offered == held) & (later.index < earlier.index)) {
                    *earlier = *later;
                }
            }

            fn commutes(&self) -> bool {
                DEFINITION.commutes
            }

            fn describe(&self, found: &Located<T>) -> $crate::op::Value {
                $crate::op::Value::new(DEFINITION.form, [found.value.into(), (found.index as u64).into()])
            }
        }

        impl<T: Element> $crate::op::ItemReducer for $name<T> {
            type Element = T;
            type Item = T;
            type Stored = [T; 2];
            const OP: $crate::op::Op = $crate::op::Op::$name;

            #[inline(always)]
            fn lift(value: T, index: usize) -> Located<T> {
                Located { value, index }
            }

            #[inline(always)]
            fn store(found: Located<T>) -> [T; 2] {
                let bits = if found.index == usize::MAX { u64::MAX } else { found.index as u64 };
                [found.value, T::from_raw(bits)]
            }

            #[inline(always)]
            fn load([value, index]: [T; 2]) -> Located<T> {
                let unseen = index.raw() == T::from_raw(u64::MAX).raw();
                Located { value, index: if unseen { usize::MAX } else { index.raw() as usize } }
            }

            #[inline(always)]
            fn found_at(found: Located<T>) -> Option<usize> {
                (found.index != usize::MAX).then_some(found.index)
            }

            #[inline(always)]
            fn join_lanes<V: $crate::op::Vector>([held, at]: [V; 2], [offered, index]: [V; 2]) -> [V; 2] {
                let wins_a_tie = offered.equals::<T>(held).and(at.exceeds::<T>(index));
                let wins = $end.beats::<T, V>(offered, held).or(wins_a_tie);
                [wins.choose(offered, held), wins.choose(index, at)]
            }

            #[inline(always)]
            fn load_lanes<V: $crate::op::Vector>([values, indices]: [V; 2]) -> [V; 2] {
                [$end.tied_keys::<T, V>(values), $crate::op::vector::reordered::<T::Counter, V>(indices)]
            }

            #[inline(always)]
            fn store_lanes<V: $crate::op::Vector>([keys, indices]: [V; 2]) -> [V; 2] {
                [$end.numbers::<T, V>(keys), $crate::op::vector::reordered::<T::Counter, V>(indices)]
            }

            #[inline(always)]
            fn lift_lanes<V: $crate::op::Vector>([items, _]: [V; 2], indices: V) -> [V; 2] {
                Self::load_lanes([items, indices])
            }
        }
    };
}
pub(super) use located_reducer;
