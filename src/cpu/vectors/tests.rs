//! That every operator's lanes do what its plain join does, on every kind of register.

use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec};

use super::plain::Plain;
use super::register::Loop;
use super::{Fold, Scan, ScanBlock, Stores, run};
use crate::named::Named;
use crate::op::{Arithmetic, Element, ElementType, Histogram, ItemReducer, Loops, Number, Op, Operation};

/// Ties and extremes are common. Where joins round, so are small whole numbers, which they leave exact.
fn items<R: ItemReducer>(count: usize, seed: u64, is_exact: bool) -> Vec<R::Item> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1e-45, -1e300];
    let number = |_| match (R::ROUNDS, is_exact, seed % 3) {
        (true, true, _) => R::Element::cast(Number::F64([1.0, -1.0][rng.usize(..2)])),
        (true, false, _) => R::Element::cast(Number::F64(0.5 + rng.f64())),
        (false, _, 0) if !R::Element::TYPE.is_float() => R::Element::from_raw(rng.u64(..) | 1),
        (false, _, 0 | 1) if rng.u8(..) < 4 => R::Element::cast(Number::F64(odd[rng.usize(..odd.len())])),
        (false, _, 2) => R::Element::cast(Number::F64(
            odd[1 + seed as usize / 3 % 4] * [1.0, -1.0][usize::from(rng.u8(..) == 0)],
        )),
        (false, ..) => R::Element::cast(Number::I32(rng.i32(-9..9) | 1)),
    };
    pod_collect_to_vec(&Vec::from_iter(
        (0..count * size_of::<R::Item>() / size_of::<R::Element>()).map(number),
    ))
}

/// Every prefix, and then the totals.
fn scanned<R: ItemReducer>(
    items: &[R::Item],
    channels: usize,
    exclusive: bool,
    way: Option<(Stores, usize)>,
) -> Vec<R::Stored> {
    let (identity, offset) = (R::store(R::default().init()), way.map_or(0, |(_, offset)| offset));
    let (mut output, mut carries) = (vec![identity; offset + items.len()], vec![identity; channels]);
    let block = ScanBlock {
        input: Some(cast_slice(items)),
        output: cast_slice_mut(&mut output[offset..]),
        first_index: 70,
        exclusive,
        by_network: false,
        stores: way.map_or(Stores::Cached, |(stores, _)| stores),
        upcoming: &[],
    };
    let scan = Scan::<R> { block, carries: &mut carries };
    if way.is_some() {
        run(scan)
    } else {
        scan.run(Plain::default())
    }
    [&output[offset..], &carries].concat()
}

fn folded<R: ItemReducer>(items: &[R::Item], channels: usize, is_plain: bool) -> Vec<R::Stored> {
    let mut totals = vec![R::store(R::default().init()); channels];
    let fold = Fold::<R> { items, first_index: 70, totals: &mut totals };
    if is_plain {
        fold.run(Plain::default())
    } else {
        run(fold)
    }
    totals
}

fn looped<R: ItemReducer>(items: &[R::Item], channels: usize, exclusive: bool) -> Vec<R::Stored> {
    let mut totals = vec![R::default().init(); channels];
    let prefix = |(at, item): (usize, &R::Item)| {
        let before = totals[at % channels];
        R::default().join(&mut totals[at % channels], &R::lift(*item, 70 + at / channels));
        R::store(if exclusive { before } else { totals[at % channels] })
    };
    let prefixes = Vec::from_iter(items.iter().enumerate().map(prefix));
    prefixes.into_iter().chain(totals.into_iter().map(R::store)).collect()
}

struct Compare;

impl Loops for Compare {
    type Output = usize;

    fn join_items<R: ItemReducer>(self) -> usize {
        if const { !R::FITS_LANES } {
            return 0;
        }
        let bits = |values: &[R::Stored]| pod_collect_to_vec::<_, u32>(values);
        // Adding in another order can change the sign of a zero.
        let numbers = |values: &[R::Stored]| {
            let unsigned = |own: &R::Element| if R::ROUNDS { own.plus(R::Element::ZERO) } else { *own };
            Vec::from_iter(cast_slice(values).iter().map(|own| unsigned(own).raw()))
        };
        for (seed, (count, channels)) in
            (0..).zip([0, 5, 67, 300, 1100].into_iter().flat_map(|count| [1, 2, 4].map(|own| (count, own))))
        {
            let (case, exclusive) =
                (format!("{} {} {count} × {channels}", R::OP, R::Element::TYPE), seed % 2 == 0);
            let exact = items::<R>(count * channels, seed + seed / 3, true);
            let expected = numbers(&looped::<R>(&exact, channels, exclusive));
            for way in [None, Some((Stores::Cached, 0)), Some((Stores::Streaming, seed as usize % 7))] {
                assert_eq!(
                    numbers(&scanned::<R>(&exact, channels, exclusive, way)),
                    expected,
                    "{case} {way:?}"
                );
                assert!(
                    expected.ends_with(&numbers(&folded::<R>(&exact, channels, way.is_none()))),
                    "{case} {way:?}"
                );
            }
            let rounded = items::<R>(count * channels, seed, false);
            let plain = bits(&scanned::<R>(&rounded, channels, exclusive, None));
            let unshifted = Some((Stores::StreamingUnshifted, seed as usize % 5));
            assert_eq!(bits(&scanned::<R>(&rounded, channels, exclusive, unshifted)), plain, "{case}");
            assert_eq!(
                bits(&folded::<R>(&rounded, channels, false)),
                bits(&folded::<R>(&rounded, channels, true)),
                "{case}"
            );
        }
        // Long enough to be read in streams.
        for (seed, channels) in [(0, 4), (1, 1), (3, 2)] {
            let [exact, rounded] = [true, false].map(|is_exact| items::<R>(20_012, seed, is_exact));
            let expected = numbers(&looped::<R>(&exact, channels, false));
            for is_plain in [false, true] {
                assert!(expected.ends_with(&numbers(&folded::<R>(&exact, channels, is_plain))), "{}", R::OP);
            }
            let [own, plain] = [false, true].map(|is_plain| bits(&folded::<R>(&rounded, channels, is_plain)));
            assert_eq!(own, plain, "{}", R::OP);
        }
        1
    }

    fn count_in_bins<T: Element>(self, _: Histogram<T>) -> usize {
        0
    }
}

#[test]
fn neither_the_lanes_nor_the_processor_nor_the_address_changes_a_result() {
    let pairs = Op::ALL.iter().flat_map(|op| ElementType::ALL.iter().map(move |element| (*op, *element)));
    let operations = pairs.filter_map(|(op, element)| Operation::new(op, element, 1, 2).ok());
    assert_eq!(operations.map(|operation| operation.with_loops(Compare)).sum::<usize>(), 80);
}
