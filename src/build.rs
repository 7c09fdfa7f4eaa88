//! Embeds every file of `presets/`: first those that `assets/preset-order.txt` lists, then the rest.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const ORDER: &str = "assets/preset-order.txt";

fn main() -> Result<(), Box<dyn Error>> {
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
