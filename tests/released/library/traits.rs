//! The traits that each public type has. A lost one is a compile error.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use upsweep::op::{
    Affine, All, And, Any, Average, Histogram, Located, Max, MaxLoc, Mean, Min, MinLoc, MinMax, Number,
    Operator, Or, Product, Sum, Value, Xor,
};
use upsweep::space::{Indices, Scannable, Slice, SliceMut, Teams, Tiles};
use upsweep::*;

macro_rules! have {
    ($([$($type:ty),*]: $first:path $(, $more:path)*;)*) => {$(
        const _: () = {
            const fn has<T: $first $(+ $more)*>() {}
            $(has::<$type>();)*
        };
    )*};
}

trait Shared: Debug + Send + Sync + Unpin {}
impl<T: Debug + Send + Sync + Unpin> Shared for T {}

trait Plain: Shared + UnwindSafe + RefUnwindSafe {}
impl<T: Shared + UnwindSafe + RefUnwindSafe> Plain for T {}

trait Stored: Plain + Clone + Serialize + DeserializeOwned {}
impl<T: Plain + Clone + Serialize + DeserializeOwned> Stored for T {}

have! {
    [Algorithm, Backend, Clock, Ending, Fault, Join, Order, Schedule, Op, ElementType, Decimal, Generator, Workload]:
        Stored, Copy, Default, Eq, Hash, Display, FromStr<Err = Error>;
    [Status, Cause]: Stored, Copy, Eq;
    [Timer]: Stored, Copy, Eq, Default;
    [ScratchLevel]: Plain, Copy, Eq;

    [Source, Preset, RunSpec]: Stored, Default, PartialEq;
    [Prices]: Stored, Copy, Default, PartialEq;
    [Plan, Value]: Stored, Default, PartialEq, Display;
    [Number]: Stored, Copy, PartialEq, Display, From<u32>, From<i32>, From<u64>, From<i64>, From<f32>, From<f64>;
    [Value]: From<Number>, From<u32>, From<i32>, From<u64>, From<i64>, From<f32>, From<f64>;
    [Verdict]: Stored;
    [Report]: Stored, Display;
    [Sweep]: Stored, Default, Display;
    [TraceSummary]: Plain, Copy, PartialEq, Serialize;
    [Output, Histogram<f32>]: Plain, Clone;
    [Error]: Plain, std::error::Error;

    [Control]: Plain, Default;
    [Recorder, Tuner<'static>, Indices, Teams, Tiles<2>, Slice<'static, u32>]: Plain;
    [SliceMut<'static, u32>]: Shared, RefUnwindSafe;
    [Indices, Slice<'static, String>, SliceMut<'static, String>]: Scannable;
    [Engine]: Shared, Default;
    [Pool, Trial<'static>, Launch<'static, Indices>, Launch<'static, Tiles<2>>, Launch<'static, Teams>]: Shared;
    [Launch<'static, Slice<'static, u32>>, Launch<'static, SliceMut<'static, u32>>]: Shared;
    [Member<'static, 'static>]: Copy, Debug, Unpin;
    [Scratch<'static, u32>]: Plain, Copy;

    [Sum<u32>, Product<u32>, Min<u32>, Max<u32>, And<u32>, Or<u32>, Xor<u32>, All<u32>, Any<u32>]:
        Plain, Copy, Default, Operator<Item = u32, Value = u32>;
    [MinLoc<u32>, MaxLoc<u32>]: Plain, Copy, Default, Operator<Item = u32, Value = Located<u32>>;
    [MinMax<u32>]: Plain, Copy, Default, Operator<Item = u32, Value = [u32; 2]>;
    [Mean<f32>]: Plain, Copy, Default, Operator<Item = f32, Value = Average<f32>>;
    [Affine<u32>]: Plain, Copy, Default, Operator<Item = [u32; 2], Value = [u32; 2]>;
    [Located<f32>, Average<f32>]: Plain, Copy, PartialEq;
}

#[cfg(feature = "gpu")]
have! {
    [Gpu, GpuArray<'static>, GpuTeams<'static>]: Shared;
    [GpuOptions]: Plain, Clone, Default, PartialEq;
    [WgslReducer]: Plain, Clone;
}
