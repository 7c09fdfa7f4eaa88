//! Adds a step to a lesson's file, and leaves the rest of its text as its author wrote it.

use std::path::Path;

use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use crate::spec::{Brief, Changes, Preset, RunSpec, Step, ron_options, ron_style, run_after, seen_from};
use crate::{Error, Result, host};

#[derive(Serialize)]
#[serde(transparent)]
struct Written<'a>(#[serde(with = "Brief")] &'a Step);

/// Makes `step` the last of the lesson at `path`, with the settings `run`. A new file gets `title`. Returns the
/// step's number.
pub fn add_step(path: &Path, title: &str, (mut step, mut run): (Step, RunSpec)) -> Result<usize> {
    Preset::check_extension(path)?;
    step.check().map_err(Error::Invalid)?;
    let is_new = !path.exists() && host::file_size(path).is_err();
    let text = if is_new { Preset::new(title, run.clone()).text_at(path) } else { Preset::text_of(path) }?;
    let mut lesson = Preset::parse(&text).map_err(|reason| Error::file(path, reason))?;
    run.paths_mut().for_each(|data| *data = seen_from(host::folder_of(path), data));
    // What a goal forces on its own step does not last, so the run is that of a plain step after it.
    lesson.steps.push(Step::default());
    step.change = Changes::between(&run_after(&lesson.run, &lesson.steps), &run);
    let style = ron_style().depth_limit(0).escape_strings(false);
    let written =
        ron_options().to_string_pretty(&Written(&step), style).map_err(|error| Error::file(path, error))?;
    lesson.steps.pop();
    lesson.steps.push(step);
    // Whether the last entry has its comma is for the parser to say, since a comment may follow it.
    let mut tries = ["", ","].into_iter().filter_map(|comma| spliced(&text, comma, &written));
    let Some(text) = tries.find(|text| Preset::parse(text).as_ref() == Ok(&lesson)) else {
        return Err(Error::file(path, "the step could not be added to it; it may have 1,000 already"));
    };
    host::save(path, |out| out.write_all(text.as_bytes())).map(|()| lesson.steps.len())
}

/// `text` with `step` before the bracket that ends its steps, or else with steps before its last bracket.
fn spliced(text: &str, comma: &str, step: &str) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename = "Preset")]
    struct Parts<'a> {
        #[serde(borrow)]
        steps: Option<&'a RawValue>,
    }
    let (list, entry, indent) = match ron_options().from_str::<Parts>(text).ok()?.steps {
        Some(steps) => (steps, format!("        {step},"), "    "),
        None => (ron_options().from_str(text).ok()?, format!("    steps: [\n        {step},\n    ],"), ""),
    };
    let list = list.trim().get_ron();
    let (before, after) = text.split_at(list.as_ptr().addr() - text.as_ptr().addr() + list.len() - 1);
    let (before, line_end) = (before.trim_end(), if text.contains("\r\n") { "\r\n" } else { "\n" });
    // A comma on the line of a comment would be part of it.
    let gap = if !comma.is_empty() && before.lines().last()?.contains("//") { line_end } else { "" };
    Some(format!("{before}{gap}{comma}{line_end}{entry}{line_end}{indent}{after}"))
}
