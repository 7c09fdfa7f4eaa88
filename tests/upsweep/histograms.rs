//! Where a histogram's bins end. The counts of finite floats are those of `numpy.histogram` in NumPy 2.

use serde_json::json as counts;
use upsweep::op::Element;
use upsweep::{Algorithm, Op};

use crate::support::{json, on_gpu, once, run_on, spec};

#[track_caller]
fn assert_counts<T: Element>(items: &[T], expected: serde_json::Value) {
    let bins = expected.as_array().unwrap().len() as u64;
    let gpu = if size_of::<T>() == 4 && bins < 8 { on_gpu(&[Algorithm::RangeReduce]) } else { Vec::new() };
    for base in gpu.into_iter().take(1).chain([once()]) {
        assert_eq!(json(&run_on(&spec!(op: Op::Histogram, bins: bins; base), items))["result"], expected);
    }
}

#[test]
fn floats_fall_into_numpys_bins() {
    let nineteen_fives_and_a_six = counts!([[5; 19].as_slice(), &[6]].concat());
    assert_counts(&Vec::from_iter((0..=100).map(f64::from)), nineteen_fives_and_a_six.clone());
    assert_counts(&Vec::from_iter((1..=101u8).map(f32::from)), nineteen_fives_and_a_six);
    assert_counts(
        &Vec::from_iter((0..=10).map(|tenths| f64::from(tenths) / 10.0)),
        counts!([1, 1, 2, 0, 1, 2, 1, 0, 1, 2]),
    );
    assert_counts(
        &Vec::from_iter((0..=10u8).map(|tenths| f32::from(tenths) / 10.0)),
        counts!([1, 1, 1, 1, 1, 1, 1, 1, 2, 1]),
    );
    assert_counts(&[7.0f32; 3], counts!([0, 0, 3, 0]));
    assert_counts(&[-1.0f32, -0.0, 0.0, 1.0], counts!([1, 3]));
}

#[test]
fn floats_that_numpy_refuses_are_counted_too() {
    assert_counts(&[f32::NEG_INFINITY, 0.0, 1.0, 4.0, f32::INFINITY, f32::NAN], counts!([2, 1, 0, 3]));
    assert_counts(&[f64::MIN, -1.0, 1.0, f64::MAX], counts!([1, 1, 1, 1]));
    assert_counts(&[f32::MIN, -1.0, 1.0, f32::MAX], counts!([1, 1, 1, 1]));
    assert_counts(&[f64::NAN; 2], counts!([0, 2]));
}

#[test]
fn integers_are_shared_out_as_evenly_as_they_can_be() {
    assert_counts(&Vec::from_iter(1..=10i64), counts!([3, 2, 3, 2]));
    assert_counts(&[7i64; 3], counts!([3, 0]));
}
