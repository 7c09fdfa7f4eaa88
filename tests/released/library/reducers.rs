//! The module `op`: reducers, numbers and values.

use upsweep::op::{
    Affine, All, And, Any, Average, Element, Histogram, Located, Max, MaxLoc, Mean, Min, MinLoc, MinMax,
    Number, Operator, Or, Product, Sum, Value, Xor,
};
use upsweep::{ElementType, Pool, Reducer};

use super::signatures;

/// Gives only what a reducer must, so a new required item would not compile.
pub struct Digits;

impl upsweep::op::Reducer for Digits {
    type Value = String;

    fn init(&self) -> String {
        String::new()
    }

    fn join(&self, earlier: &mut String, later: &String) {
        earlier.push_str(later);
    }
}

/// Gives all that a reducer may.
struct Halved;

impl Reducer for Halved {
    type Value = u32;

    fn init(&self) -> u32 {
        0
    }

    fn join(&self, earlier: &mut u32, later: &u32) {
        *earlier += later;
    }

    fn finish(&self, result: &mut u32) {
        *result /= 2;
    }

    fn commutes(&self) -> bool {
        true
    }

    fn describe(&self, value: &u32) -> Value {
        Value::list([*value, 1])
    }
}

#[test]
fn a_users_own_reducer() {
    let mut text = "12".to_owned();
    Digits.finish(&mut text);
    assert_eq!((text.as_str(), Digits.commutes(), Digits.describe(&text)), ("12", false, Value::default()));

    let (pool, mut recorder) = (Pool::new(2).unwrap(), upsweep::Recorder::new(""));
    assert_eq!(pool.range(0..10).record(&mut recorder).reduce(&Halved, |_, sum| *sum += 3).unwrap(), 15);
    assert_eq!(recorder.report().unwrap().result(), &Value::list([15u32, 1]));

    let erased: &dyn Reducer<Value = u32> = &Halved;
    assert!(erased.commutes());
}

#[test]
fn an_array_of_reducers_is_a_tuple() {
    let (tuple, mut value) = ([Halved, Halved], [2, 4]);
    tuple.join(&mut value, &[10, 20]);
    tuple.finish(&mut value);
    assert_eq!((tuple.init(), value, tuple.commutes()), ([0, 0], [6, 12], true));
    assert_eq!([Sum::<u32>::new(); 2].describe(&value).to_string(), "[6; 12]");
    assert!(![Digits].commutes());
}

/// Uses all that the bound promises.
fn reduced<O: Operator<Item = T>, T: bytemuck::Pod>(operator: O, items: &[T]) -> (O::Value, String) {
    fn promised<O: Reducer<Value: Copy> + Copy + Default + Send + Sync + 'static>(_: O) {}
    promised(operator);
    let value = Pool::new(2).unwrap().slice(items).reduce(&operator).unwrap();
    (value, operator.describe(&value).to_string())
}

#[test]
fn the_plain_operators() {
    macro_rules! check {
        ($($name:ident: $identity:expr => $result:expr,)*) => {$({
            const OPERATOR: $name<i32> = $name::new();
            assert_eq!((OPERATOR.init(), $name::<i32>::default().commutes()), ($identity, true));
            assert_eq!(reduced(OPERATOR, &[6, 7, 14]), ($result, $result.to_string()));
        })*};
    }
    check! {
        Sum: 0 => 27,
        Product: 1 => 588,
        Min: i32::MAX => 6,
        Max: i32::MIN => 14,
        And: -1 => 6,
        Or: 0 => 15,
        Xor: 0 => 15,
        All: 1 => 1,
        Any: 0 => 1,
    }
    assert_eq!((reduced(All::new(), &[1u64, 0]).0, reduced(Xor::new(), &[3u32, 1]).0), (0, 2));
    assert_eq!(reduced(Sum::new(), &[u32::MAX, 2]).0, 1);
    assert!(reduced(Max::new(), &[1.0f32, f32::NAN]).0.is_nan());
    assert!(reduced(Min::new(), &[0.0f64, -0.0]).0.is_sign_negative());
}

#[test]
fn the_operators_with_larger_values() {
    const OPERATORS: (MinLoc<i64>, MaxLoc<i64>, MinMax<i64>, Mean<f64>, Affine<u32>) =
        (MinLoc::new(), MaxLoc::new(), MinMax::new(), Mean::new(), Affine::new());
    let ((min_loc, max_loc, min_max, mean, affine), items) = (OPERATORS, [3, 1, 7, 1, 7]);
    assert_eq!(reduced(min_loc, &items), (Located { value: 1, index: 1usize }, "1 at 1".to_owned()));
    assert_eq!(reduced(max_loc, &items), (Located { value: 7, index: 2 }, "7 at 2".to_owned()));
    assert_eq!(min_loc.init(), Located { value: i64::MAX, index: usize::MAX });
    assert_eq!(reduced(min_max, &items), ([1, 7], "1 to 7".to_owned()));
    assert_eq!(reduced(mean, &[1.0, 2.0]).0, Average { value: 1.5, count: 2u64 });
    assert_eq!(reduced(affine, &[[2, 3], [5, 7]]), ([10, 22], "(10, 22)".to_owned()));
    let commute =
        [min_loc.commutes(), max_loc.commutes(), min_max.commutes(), mean.commutes(), affine.commutes()];
    assert_eq!(commute, [true, true, true, true, false]);
}

#[test]
fn a_histogram() {
    signatures! {
        Histogram::new => fn(Vec<f32>) -> Histogram<f32>;
        Histogram::bins => fn(&Histogram<f32>) -> usize;
        Histogram::bin => fn(&Histogram<f32>, f32) -> usize;
    }
    let histogram = Histogram::new([2.0, 1.0]);
    assert_eq!(
        (histogram.bins(), [0.5, 1.0, 2.5, f32::NAN].map(|value| histogram.bin(value))),
        (3, [0, 1, 2, 2])
    );
    let mut counts: Vec<u64> = histogram.init();
    histogram.join(&mut counts, &vec![1, 2, 3]);
    assert_eq!((histogram.describe(&counts).to_string().as_str(), histogram.commutes()), ("[1, 2, 3]", true));
}

#[test]
fn elements_and_numbers() {
    /// Every operator takes every element.
    fn doubled<T: Element>(value: T) -> (ElementType, Number) {
        fn promised<T: bytemuck::Pod + PartialOrd + Send + Sync + std::fmt::Debug + Into<Number>>(_: T) {}
        fn operators<T>(_: [&dyn Reducer<Value = T>; 8]) {}
        promised(value);
        operators::<T>([
            &Product::new(),
            &Min::new(),
            &Max::new(),
            &And::new(),
            &Or::new(),
            &Xor::new(),
            &All::new(),
            &Any::new(),
        ]);
        reduced(MinLoc::new(), &[value]);
        reduced(MaxLoc::new(), &[value]);
        reduced(MinMax::new(), &[value]);
        reduced(Mean::new(), &[value]);
        reduced(Affine::new(), &[[value; 2]]);
        assert_eq!(Histogram::new([value]).bin(value), 1);
        (T::TYPE, reduced(Sum::new(), &[value; 2]).0.into())
    }
    assert_eq!(doubled(1u32), (ElementType::U32, Number::U32(2)));
    assert_eq!(doubled(-1i32), (ElementType::I32, Number::I32(-2)));
    assert_eq!(doubled(1u64), (ElementType::U64, Number::U64(2)));
    assert_eq!(doubled(-1i64), (ElementType::I64, Number::I64(-2)));
    assert_eq!(doubled(0.25f32), (ElementType::F32, Number::F32(0.5)));
    assert_eq!(doubled(0.25f64), (ElementType::F64, Number::F64(0.5)));

    signatures! {
        Number::to_f64 => fn(Number) -> f64;
        Number::to_integer => fn(Number) -> Option<i128>;
    }
    let numbers = [Number::from(u64::MAX), Number::from(-2i32), Number::from(35.5f32)];
    assert_eq!(numbers.map(Number::to_integer), [Some(u64::MAX.into()), Some(-2), None]);
    assert_eq!(numbers.map(Number::to_f64), [u64::MAX as f64, -2.0, 35.5]);
    assert_eq!(
        [Number::F32(35.6), Number::F64(1e20), Number::I64(-1000)].map(|it| it.to_string()),
        ["35.6", "1e20", "-1000"]
    );
}

#[test]
fn values() {
    signatures! {
        Value::list::<u32> => fn([u32; 2]) -> Value;
        Value::numbers => fn(&Value) -> &[Number];
    }
    assert_eq!(Value::from(3u32).numbers(), [Number::U32(3)]);
    assert_eq!(Value::from(Number::F64(0.5)).to_string(), "0.5");
    assert_eq!(Value::list([Number::I32(-1), Number::F32(0.5)]).to_string(), "[-1, 0.5]");
    assert_eq!(Value::default().numbers(), []);
}
