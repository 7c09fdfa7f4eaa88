//! The line of text that the window shows above its views.

use crate::spec::Setting;

/// A message, with the window's name for each option that it names.
pub fn with_window_names(message: impl ToString) -> String {
    let settings = Setting::ALL.iter().map(|setting| (format!("--{setting}"), setting.title()));
    let others =
        [("--column", "Column"), ("--decimal", "Decimal mark")].map(|(flag, title)| (flag.into(), title));
    let mut names = Vec::from_iter(settings.chain(others));
    // One flag may begin with another.
    names.sort_by_key(|(flag, _)| std::cmp::Reverse(flag.len()));
    let rename =
        |text: String, (flag, title): (String, _)| text.replace(&format!(" {flag}"), &format!(" “{title}”"));
    names.into_iter().fold(message.to_string(), rename)
}

#[derive(Clone, Debug)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

impl Notice {
    pub fn info(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_error: false }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { text: with_window_names(text.into()), is_error: true }
    }
}
