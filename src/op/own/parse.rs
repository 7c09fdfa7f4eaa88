//! naga's reading of WGSL, and its complaints in one line.

use naga::valid::{Capabilities, FunctionError, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, Span};

pub struct Complaint {
    /// Where in the text it may point, the likeliest first.
    pub offsets: Vec<usize>,
    pub message: String,
}

impl Complaint {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self::among([span], message.into())
    }

    fn among(spans: impl IntoIterator<Item = Span>, message: String) -> Self {
        Self { offsets: spans.into_iter().filter_map(|span| Some(span.to_range()?.start)).collect(), message }
    }

    /// The number of the line of `text` that holds `offset`, and the message with that line below it.
    pub fn quoting(&self, text: &str, offset: usize) -> (u32, String) {
        const LONGEST_QUOTE: usize = 200;
        let line = text.bytes().take(offset.min(text.trim_end().len())).filter(|byte| *byte == b'\n').count();
        let quoted = text.lines().nth(line).unwrap_or_default().trim().chars().take(LONGEST_QUOTE);
        let quoted = String::from_iter(quoted.map(|own| if own.is_control() { ' ' } else { own }));
        (line as u32 + 1, format!("{}\n    {quoted}", self.message))
    }
}

pub fn parse(text: &str) -> Result<(Module, ModuleInfo), Complaint> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let labels: Vec<_> = error.labels().collect();
        let mut hints = labels.iter().map(|(_, hint)| *hint);
        let hint = hints.find(|hint| !hint.is_empty() && !error.message().contains(hint));
        let message = Vec::from_iter([error.message()].into_iter().chain(hint)).join(": ");
        Complaint::among(labels.iter().map(|(span, _)| *span), message)
    })?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
            let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| {
                cause.source()
            });
            let message = match error.as_inner() {
                // naga's own words for these name types by their numbers.
                ValidationError::Function {
                    name,
                    source: FunctionError::InvalidReturnType { expression, .. },
                    ..
                } => match expression {
                    Some(_) => format!("this is not of the type that `{name}` must return"),
                    None => format!(
                        "`{name}` needs a `return` at its end, even after a loop that only a `return` leaves"
                    ),
                },
                _ => causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            };
            // The last span is the narrowest.
            let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
            Complaint::among(spans.into_iter().rev(), message)
        })?;
    Ok((module, info))
}
