//! How values are joined.

use bytemuck::Pod;

use super::{Arithmetic, Element, ElementType, Form, Histogram, JoinKind, Lanes, Op, Value, Vector};

/// An associative way of joining values.
///
/// ```
/// use upsweep::{Pool, Reducer};
///
/// struct Concatenate;
///
/// impl Reducer for Concatenate {
///     type Value = String;
///     fn init(&self) -> String { String::new() }
///     fn join(&self, earlier: &mut String, later: &String) { earlier.push_str(later) }
/// }
///
/// let pool = Pool::new(3)?;
/// let digits = pool.range(0..10).reduce(&Concatenate, |i, text| *text += &i.to_string())?;
/// assert_eq!(digits, "0123456789");
/// # Ok::<(), upsweep::Error>(())
/// ```
pub trait Reducer: Sync {
    /// What is accumulated: a number, a struct, or an array whose length is set at run time.
    type Value: Clone + Send + Sync;

    /// The identity: joining it with a value, on either side, gives that value.
    fn init(&self) -> Self::Value;

    /// Joins `later`, which comes from higher indices, into `earlier`.
    fn join(&self, earlier: &mut Self::Value, later: &Self::Value);

    /// Kokkos's `final`: runs once, on the whole result.
    fn finish(&self, _result: &mut Self::Value) {}

    /// Whether the operands of [`join`](Self::join) may be swapped. If not, they are kept in index
    /// order on every schedule.
    fn commutes(&self) -> bool {
        false
    }

    /// The value as a recording shows it, with the same count and types of numbers each time.
    /// By default it is not shown.
    fn describe(&self, _value: &Self::Value) -> Value {
        Value::default()
    }
}

/// A tuple: each channel is reduced on its own.
impl<R: Reducer, const CHANNELS: usize> Reducer for [R; CHANNELS] {
    type Value = [R::Value; CHANNELS];

    fn init(&self) -> Self::Value {
        self.each_ref().map(R::init)
    }

    fn join(&self, earlier: &mut Self::Value, later: &Self::Value) {
        for (channel, reducer) in self.iter().enumerate() {
            reducer.join(&mut earlier[channel], &later[channel]);
        }
    }

    fn finish(&self, result: &mut Self::Value) {
        self.iter().zip(result).for_each(|(reducer, value)| reducer.finish(value));
    }

    fn commutes(&self) -> bool {
        self.iter().all(R::commutes)
    }

    fn describe(&self, value: &Self::Value) -> Value {
        let mut whole = Value::default();
        for (reducer, channel) in self.iter().zip(value) {
            let part = reducer.describe(channel);
            whole.form = part.form;
            whole.numbers.extend(part.numbers);
        }
        whole
    }
}

/// A built-in reducer that has vectorised loops over slices. It cannot be implemented outside this
/// crate.
pub trait Operator: ItemReducer {}

impl<R: ItemReducer> Operator for R {}

/// A reducer that loops over arrays can feed with items. It is not exported, which seals [`Operator`].
pub trait ItemReducer: Reducer<Value: Copy> + Copy + Default + Send + 'static {
    type Element: Element;
    /// One channel of one input item.
    type Item: Pod + Send + Sync;
    /// One channel of a value, as arrays and devices hold it.
    type Stored: Pod + Send + Sync;
    const OP: Op;

    /// The value of one item alone.
    fn lift(item: Self::Item, index: usize) -> Self::Value;
    fn store(value: Self::Value) -> Self::Stored;
    fn load(stored: Self::Stored) -> Self::Value;

    const COMMUTES: bool = Self::OP.commutes();
    const ROUNDS: bool = Self::OP.definition().rounds && Self::Element::TYPE.is_float();
    /// Whether a value is one or two numbers. If not, the functions below are never called.
    const FITS_LANES: bool = size_of::<Self::Stored>() <= 2 * size_of::<Self::Element>();

    const SELECTS: bool = matches!(Self::OP.definition().join, JoinKind::Selects);
    const LOCATES: bool = matches!(Self::OP.definition().form, Form::Located);
    /// Neither AVX2 nor NEON multiplies 64-bit integers.
    const PREFERS_SCALARS: bool = matches!(Self::OP.definition().join, JoinKind::Multiplies)
        && matches!(Self::Element::TYPE, ElementType::U64 | ElementType::I64);

    /// The index of the item that was chosen, if it [`LOCATES`](Self::LOCATES) one.
    #[inline(always)]
    fn found_at(_value: Self::Value) -> Option<usize> {
        None
    }

    /// [`join`](Reducer::join), in every lane. Lanes may hold a value in any form that makes this cheap.
    fn join_lanes<V: Vector>(earlier: Lanes<V>, later: Lanes<V>) -> Lanes<V>;

    /// From stored values to that form.
    #[inline(always)]
    fn load_lanes<V: Vector>(stored: Lanes<V>) -> Lanes<V> {
        stored
    }

    #[inline(always)]
    fn store_lanes<V: Vector>(values: Lanes<V>) -> Lanes<V> {
        values
    }

    /// An item of one number is in both registers.
    #[inline(always)]
    fn lift_lanes<V: Vector>(items: Lanes<V>, _indices: V) -> Lanes<V> {
        Self::load_lanes(items)
    }

    #[inline(always)]
    fn add_indices<V: Vector>(a: V, b: V) -> V {
        a.plus::<<Self::Element as Arithmetic>::Counter>(b)
    }
}

/// The loops that an engine has. An operator picks the one that fits it, and the engine compiles that
/// for the operator without naming it.
pub trait Loops {
    type Output;

    /// Joins the items of each channel with `R`.
    fn join_items<R: ItemReducer>(self) -> Self::Output;

    /// Counts each item in one of the bins.
    fn count_in_bins<T: Element>(self, histogram: Histogram<T>) -> Self::Output;
}

/// Declares an operator's unit struct, generic over the element type.
macro_rules! operator_struct {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(std::marker::PhantomData<T>);

        impl<T> $name<T> {
            /// The reducer, for the type that it is used with.
            pub const fn new() -> Self {
                Self(std::marker::PhantomData)
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}
pub(super) use operator_struct;
