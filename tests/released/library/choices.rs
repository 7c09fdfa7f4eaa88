//! The enums: their variants, numbers, names, defaults and stored forms.

use serde_json::json;
use upsweep::*;

/// Variants in the order of their numbers, each with its name on the command line.
macro_rules! named {
    ($enum:ident, default $default:ident: $($variant:ident $name:literal)*) => {
        assert_eq!($enum::default(), $enum::$default);
        assert!(matches!("no such choice".parse::<$enum>(), Err(Error::Invalid(_))));
        stored!($enum: $($variant stringify!($variant)),*);
        $(
            assert_eq!(format!("{:>20}", $enum::$variant), format!("{:>20}", $name));
            assert_eq!($name.parse::<$enum>().unwrap(), $enum::$variant);
            assert_eq!($name.to_uppercase().parse::<$enum>().unwrap(), $enum::$variant);
        )*
    };
}

/// Variants in the order of their numbers, each with its name in serde.
macro_rules! stored {
    ($enum:ident: $($variant:ident $name:expr),*) => {
        for (number, (variant, name)) in [$(($enum::$variant, $name)),*].into_iter().enumerate() {
            assert_eq!(variant as usize, number, "{variant:?}");
            assert_eq!(json!(variant), name);
            assert_eq!(serde_json::from_value::<$enum>(json!(name)).unwrap(), variant);
        }
    };
}

#[test]
fn settings() {
    named!(Algorithm, default RangeReduce:
        RangeReduce "range-reduce" MdrangeReduce "mdrange-reduce" TeamReduce "team-reduce"
        TwoPassScan "two-pass-scan" HierarchicalScan "hierarchical-scan" SinglePassScan "single-pass-scan"
        KoggeStone "kogge-stone" Sklansky "sklansky" BrentKung "brent-kung" Blelloch "blelloch"
        SerialReduce "serial-reduce" PairwiseReduce "pairwise-reduce" StridedReduce "strided-reduce");
    named!(Backend, default Cpu: Cpu "cpu" Gpu "gpu");
    named!(Schedule, default Static:
        Static "static" Stealing "stealing" Cyclic "cyclic" SharedQueue "shared-queue" Guided "guided"
        Rayon "rayon");
    named!(Join, default Auto: Auto "auto" Worker "worker" Ordered "ordered");
    named!(Order, default LastFastest: LastFastest "last-fastest" FirstFastest "first-fastest");
    named!(Ending, default LastWorkgroup: LastWorkgroup "last-workgroup" SecondDispatch "second-dispatch");
    named!(Clock, default Measured: Measured "measured" Simulated "simulated");
    named!(Fault, default DropChunk:
        DropChunk "drop-chunk" DoubleChunk "double-chunk" WrongIdentity "wrong-identity"
        SwapOperands "swap-operands" UnorderedJoin "unordered-join" SkipCarry "skip-carry"
        MissingBarrier "missing-barrier" MissingSingle "missing-single");
}

#[test]
fn operators_and_data() {
    named!(Op, default Sum:
        Sum "sum" Product "product" Min "min" Max "max" MinMax "minmax" MinLoc "minloc" MaxLoc "maxloc"
        And "and" Or "or" Xor "xor" All "all" Any "any" Mean "mean" Histogram "histogram" Affine "affine"
        Concat "concat");
    named!(ElementType, default U32: U32 "u32" I32 "i32" U64 "u64" I64 "i64" F32 "f32" F64 "f64");
    named!(Generator, default Random: Ones "ones" Iota "iota" Random "random");
    named!(Workload, default Uniform: Uniform "uniform" Ramp "ramp" Spikes "spikes" Mandelbrot "mandelbrot");
    named!(Decimal, default Point: Point "point" Comma "comma");
    assert_eq!((op::Op::Max, op::ElementType::F32), (Op::Max, ElementType::F32));
}

#[test]
fn outcomes() {
    stored!(Status: Exact "exact", Rounding "rounding", Wrong "wrong", Unchecked "unchecked");
    stored!(Cause: Rounding "rounding", Overflow "overflow", OperandOrder "operand-order", LostWork "lost-work",
        RepeatedWork "repeated-work", WrongIdentity "wrong-identity", Race "race");
    stored!(Timer: Host "host", Device "device", Simulated "simulated");
    assert_eq!(Timer::default(), Timer::Host);
}
