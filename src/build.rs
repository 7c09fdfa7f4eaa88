//! Makes what the program embeds: its presets, its recordings, and the library that `upsweep record` preloads.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const ORDER: &str = "assets/preset-order.txt";

fn main() -> Result<(), Box<dyn Error>> {
    list_presets()?;
    list_recordings()?;
    if env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // `host.js` gives each task a stack of its own.
        println!("cargo::rustc-link-arg-bins=--export=__stack_pointer");
        println!("cargo::rustc-link-arg-bins=-zstack-size={}", 16 << 20);
    }
    build_preload()
}

/// Sets `cfg(capture)` where programs can be recorded.
fn build_preload() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(capture)");
    println!("cargo::rerun-if-changed=src/capture/preload");
    println!("cargo::rerun-if-changed=src/capture/wire.rs");
    let target = env::var("TARGET")?;
    let is_supported = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"].contains(&&*target);
    if !is_supported || env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["src/capture/preload/lib.rs", "--edition=2024", "--crate-type=cdylib", "--target", &target]);
    rustc.args(["-Copt-level=3", "-Clto", "-Ccodegen-units=1", "-Cpanic=abort", "-Cstrip=debuginfo"]);
    // It finds its callers through frame pointers, and threads may end in it after a `dlclose`.
    rustc.args([
        "-Cforce-frame-pointers=yes",
        "-Cforce-unwind-tables=yes",
        "-Clink-arg=-Wl,-z,defs,-z,nodelete",
    ]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if !rustc.arg("-o").arg(Path::new(&env::var("OUT_DIR")?).join("preload.so")).status()?.success() {
        return Err("the library that `upsweep record` preloads did not compile".into());
    }
    println!("cargo::rustc-cfg=capture");
    Ok(())
}

/// Every file of `presets/`: first those that `assets/preset-order.txt` lists, then the rest.
fn list_presets() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=presets");
    println!("cargo::rerun-if-changed={ORDER}");
    let mut names = Vec::new();
    for file in fs::read_dir("presets")? {
        names.extend(file?.file_name().to_string_lossy().strip_suffix(".ron").map(str::to_owned));
    }
    let order = fs::read_to_string(ORDER)?;
    names.sort_by_key(|name| {
        (order.lines().position(|line| line == name).unwrap_or(usize::MAX), name.clone())
    });
    let entry = |name: &String| {
        let path = format!("/presets/{name}.ron");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),")
    };
    let entries: String = names.iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("presets.rs"), format!("[{entries}]"))?)
}

/// Every file of `assets/recordings/`.
fn list_recordings() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=assets/recordings");
    let mut entries = Vec::new();
    for file in fs::read_dir("assets/recordings")? {
        let name = file?.file_name().to_string_lossy().into_owned();
        let path = format!("/assets/recordings/{name}");
        entries.push(format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),"));
    }
    entries.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("recordings.rs"), format!("[{}]", entries.concat()))?)
}
