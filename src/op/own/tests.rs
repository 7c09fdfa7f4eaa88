//! That the evaluator computes what WGSL says, and refuses what it must.

use super::{Evaluator, Program};
use crate::op::Number;
use crate::{Control, Error};

/// What `item` gives for `x`, if `body` is its body.
fn item(kind: &str, declarations: &str, body: &str, x: Number) -> crate::Result<String> {
    let text = format!(
        "alias Value = {kind};\nfn identity() -> Value {{ return Value(); }}\n\
         fn join(a: Value, b: Value) -> Value {{ return b; }}\n{declarations}\n\
         fn item(x: {}, index: u32) -> Value {{\n{body}\n}}",
        x.element()
    );
    let (program, control) = (Program::of(&text)?, Control::new());
    let evaluator = Evaluator::new(&program, None, &control);
    let value = evaluator.describe(&evaluator.item([x], 5));
    evaluator.check().map(|()| value.to_string())
}

#[test]
fn expressions_give_what_wgsl_defines() {
    use Number::{F32, F64, I32, U32, U64};
    for (kind, expression, x, expected) in [
        ("u32", "x - 5u + index", U32(3), "3"),
        ("u32", "x * 0x80000001u", U32(2), "2"),
        ("vec2u", "vec2(7u / x, 7u % x)", U32(0), "[7, 0]"),
        ("vec2i", "vec2(x / -1, x % -1)", I32(i32::MIN), "[-2147483648, 0]"),
        ("vec3i", "vec3(x / 2, x % 2, x >> 1u)", I32(-7), "[-3, -1, -4]"),
        ("u32", "1u << x", U32(33), "2"),
        ("vec4i", "vec4(abs(x), sign(x), ~x, clamp(x, -2, 2))", I32(-7), "[7, -1, 6, -2]"),
        ("vec3u", "vec3(u32(x), u32(x < 0), u32(!bool(x)))", I32(-1), "[4294967295, 1, 0]"),
        (
            "vec4u",
            "vec4(countOneBits(x), countLeadingZeros(x), firstLeadingBit(x), reverseBits(x))",
            U32(6),
            "[2, 29, 2, 1610612736]",
        ),
        (
            "vec3i",
            "vec3(firstLeadingBit(x), firstTrailingBit(x), extractBits(x, 2u, 3u))",
            I32(-12),
            "[3, 2, -3]",
        ),
        ("u32", "insertBits(x, 5u, 4u, 4u)", U32(0xfff), "3935"),
        ("u64", "x * x", U64(1 << 31), "4611686018427387904"),
        ("f32", "x + 1.0 - x", F32(1e8), "0"),
        ("f64", "x + 1.0 - x", F64(1e8), "1"),
        ("vec4f", "vec4(round(x), floor(x), fract(x), x % 2.0)", F32(-2.5), "[-2, -3, 0.5, -0.5]"),
        ("vec4f", "vec4(sqrt(x), pow(x, 1.5), log2(x), mix(x, 8.0, 0.25))", F32(4.0), "[2, 8, 2, 5]"),
        (
            "vec4f",
            "vec4(step(1.0, x), smoothstep(0.0, 8.0, x), ldexp(x, 2), frexp(x).fract)",
            F32(4.0),
            "[1, 0.5, 16, 0.5]",
        ),
        ("vec3u", "vec3(u32(x), u32(-x), bitcast<u32>(x))", F32(2.5), "[2, 0, 1075838976]"),
        ("vec2f", "vec2(length(vec2(x, 4.0)), dot(vec2(x), vec2(1.0, 2.0)))", F32(3.0), "[5, 9]"),
        ("vec3f", "cross(vec3(x, 0.0, 0.0), vec3(0.0, 1.0, 2.0)).zyx", F32(3.0), "[3, -6, 0]"),
        ("mat2x2f", "mat2x2(x, 2.0, 3.0, 4.0) * mat2x2(5.0, 6.0, 7.0, 8.0)", F32(1.0), "[23, 34, 31, 46]"),
        ("vec3f", "mat2x3(x, 2.0, 3.0, 4.0, 5.0, 6.0) * vec2(1.0, 10.0)", F32(1.0), "[41, 52, 63]"),
        ("vec2f", "vec3(1.0, 10.0, 100.0) * mat2x3(x, 2.0, 3.0, 4.0, 5.0, 6.0)", F32(1.0), "[321, 654]"),
        ("mat3x2f", "transpose(mat2x3(x, 2.0, 3.0, 4.0, 5.0, 6.0)) * 2.0", F32(1.0), "[2, 8, 4, 10, 6, 12]"),
        ("f32", "determinant(mat3x3(x, 2.0, 3.0, 0.0, 1.0, 4.0, 5.0, 6.0, 0.0))", F32(1.0), "1"),
        ("vec2u", "select(vec2(1u), vec2(2u), vec2(x, 9u) > vec2(5u))", U32(3), "[1, 2]"),
        ("bool", "any(vec2(x, 9u) > vec2(5u)) && !all(vec2(x, 9u) > vec2(5u))", U32(3), "1"),
        ("vec2u", "vec2(array(10u, 20u, 30u)[x], array(10u, 20u, 30u)[x + 9u])", U32(1), "[20, 30]"),
    ] {
        assert_eq!(item(kind, "", &format!("return {expression};"), x).unwrap(), expected, "{expression}");
    }
}

#[test]
fn statements_pointers_and_calls_work_together() {
    let declarations = "struct Pair { tag: u32, all: array<vec2u, 3> }
        const TABLE = array(2u, 3u, 5u);
        fn bump(own: ptr<function, Pair>, at: u32) { (*own).all[at].y += TABLE[at]; (*own).tag++; }
        fn twice(x: u32) -> u32 { var fresh: u32; fresh += x; return fresh * 2u; }";
    let body = "var pair: Pair;
        let before = pair;
        for (var at = 0u; at < 9u; at++) {
            var fresh: u32;
            fresh++;
            switch at {
                case 0u, 2u: { bump(&pair, at); }
                case 1u: { continue; }
                default: { if at > x { break; } pair.all[1].x += fresh; }
            }
            if at == 6u { break; }
        }
        var turns = 0u;
        loop { turns++; continuing { break if turns == 3u; } }
        return array(pair.tag, pair.all[0].y, pair.all[1].x, pair.all[2].y, before.tag, turns, twice(1u) + twice(x));";
    assert_eq!(item("array<u32, 7>", declarations, body, Number::U32(4)).unwrap(), "[2, 2, 2, 5, 0, 3, 10]");
}

#[test]
fn what_cannot_run_is_refused_at_its_line() {
    let doubling = String::from_iter((1..40).map(|n| format!("fn f{n}() {{ f{0}(); f{0}(); }} ", n - 1)));
    let long = format!("return x{};", " + x".repeat(7000));
    for (kind, declarations, body, line, words) in [
        ("u32", "", "return y;", 6, "y"),
        ("u32", "", "\nreturn 1.5f;", 7, "return"),
        ("array<f32, 100000000>", "", "return Value();", 2, "at most 256 numbers"),
        ("u32", "", "var all: array<u32, 1000000>;\nreturn all[x];", 6, "too large"),
        ("u32", "var<private> seen: u32;", "return x;", 4, "no variables outside"),
        ("u32", "const COMMUTES = 1u;", "return x;", 4, "true or false"),
        ("u32", "fn finish(a: f32) -> Value { return 1u; }", "return x;", 4, "fn finish(total: Value)"),
        ("u32", "", "return pack4x8unorm(vec4(f32(x)));", 6, "cannot use this function"),
        ("u32", "", "workgroupBarrier(); return x;", 6, "barriers"),
        (
            "u32",
            "",
            "var n = x;\nwhile n > 0u {\nfor (var i = 0; i < 9; i++) { n |= 1u; } }\nreturn n;",
            7,
            "does not end",
        ),
        ("u32", &format!("fn f0() {{}} {doubling}"), "f39(); return x;", 5, "does not end"),
        ("u32", "", &long, 6, "nested over"),
    ] {
        let error = item(kind, declarations, body, Number::U32(1)).unwrap_err();
        let is_right = matches!(&error, Error::Shader { line: own, message, .. } if *own == line && message.contains(words));
        assert!(is_right, "{error}, where line {line} should say {words}");
    }
    assert!(Program::of("").unwrap_err().to_string().contains("must declare `fn identity() -> Value`"));
    assert!(matches!(Program::of(&" ".repeat(1 << 20)), Err(Error::Limit { .. })));
}

#[cfg(feature = "cli")]
#[test]
fn no_cut_or_spliced_text_panics() {
    let (mut rng, control) = (fastrand::Rng::with_seed(17), Control::new());
    for _ in 0..600 {
        let mut pieces =
            Vec::from_iter(super::EXAMPLES[rng.usize(..10)].text.split_inclusive([' ', '(', '.']));
        let [from, to] = [(); 2].map(|()| rng.usize(..pieces.len()));
        pieces[to] = if rng.bool() { pieces[from] } else { "" };
        match Program::of(&pieces.concat()) {
            Ok(program) => {
                let evaluator = Evaluator::new(&program, None, &control);
                let joined = evaluator.join(&evaluator.identity(), &evaluator.identity());
                assert_eq!(joined.cells.len(), program.fields.len());
            }
            Err(error) => assert!(!error.to_string().contains("the compiler failed"), "{}", pieces.concat()),
        }
    }
}
