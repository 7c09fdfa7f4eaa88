//! Other libraries' names get a hint, in flags, in a sweep's lists and in presets.

use crate::command_line::upsweep;
use crate::support::{assert_says, file};

#[test]
fn a_flag_or_a_list_gives_our_name_for_another() {
    let dynamic = r#"OpenMP's dynamic is "shared-queue", and Kokkos's Dynamic is "stealing""#;
    for (arguments, hint) in [
        ("run --schedule dynamic", dynamic),
        ("sweep --schedule static,dynamic", dynamic),
        ("plan --schedule static,16", r#""cyclic""#),
        ("run --algorithm hillis-steele", r#""kogge-stone""#),
        ("run --op argmax", r#""maxloc""#),
        ("run --type double", r#""f64""#),
        ("sweep --backend cpu,cuda", r#""gpu""#),
    ] {
        let output = upsweep().args(arguments.split(' ')).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert_says(String::from_utf8(output.stderr).unwrap(), hint);
    }
}

#[test]
fn a_preset_gets_the_hint_as_presets_spell_it() {
    for (setting, hint) in
        [("schedule: Dynamic", "\"SharedQueue\""), ("algorithm: HillisSteele", "\"KoggeStone\"")]
    {
        let (_folder, path) = file("a.ron", format!("(run: ({setting}))"));
        assert_says(upsweep::Preset::open(path).unwrap_err().to_string(), hint);
    }
}
