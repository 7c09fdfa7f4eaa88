//! x
pub fn open(_: Option<std::path::PathBuf>) -> Result<(), String> {
    Err("there is no display".into())
}
