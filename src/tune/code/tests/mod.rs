//! Which cell each target gets, and that its code compiles and gives upsweep's own results.

mod cases;
mod choices;
mod in_c;
mod in_rust;

use std::process::Command;

use crate::op::Number;

/// A snippet with a caller, which prints one line of numbers.
struct Program {
    source: String,
    expected: Vec<Number>,
}

fn is_installed(compiler: &str) -> bool {
    let found = Command::new(compiler).arg("--version").output();
    found.inspect_err(|error| crate::skipping::skip(&format!("code for {compiler}"), error)).is_ok()
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn agrees(printed: &str, expected: Number) -> bool {
    match expected {
        // The snippets count in 64 bits, so their "no index" is larger.
        Number::U32(u32::MAX) if printed == u64::MAX.to_string() => true,
        _ if expected.to_integer().is_some() => printed == expected.to_string(),
        _ => {
            let (got, expected) = (printed.parse::<f64>().unwrap(), expected.to_f64());
            got.to_bits() == expected.to_bits() || (got.is_nan() && expected.is_nan())
        }
    }
}

fn check(programs: &[Program], printed: &str) {
    assert_eq!(printed.lines().count(), programs.len());
    for (Program { source, expected }, line) in programs.iter().zip(printed.lines()) {
        let numbers = Vec::from_iter(line.split_whitespace());
        let all_agree = numbers.iter().zip(expected).all(|(got, expected)| agrees(got, *expected));
        assert!(numbers.len() == expected.len() && all_agree, "{source}\ngave {line}\nnot  {expected:?}");
    }
}
