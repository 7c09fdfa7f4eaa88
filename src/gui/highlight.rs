//! WGSL in colours.

use eframe::egui::text::LayoutJob;
use eframe::egui::{FontId, Stroke, TextFormat};

use super::theme::Theme;
use crate::op::own::{Token, tokens};

const KEYWORDS: [&str; 22] = [
    "alias",
    "break",
    "case",
    "const",
    "const_assert",
    "continue",
    "continuing",
    "default",
    "else",
    "enable",
    "false",
    "fn",
    "for",
    "if",
    "let",
    "loop",
    "return",
    "struct",
    "switch",
    "true",
    "var",
    "while",
];
const TYPES: [&str; 10] = ["array", "bool", "f32", "f64", "i32", "i64", "ptr", "u32", "u64", "Value"];

fn is_type(word: &str) -> bool {
    let is_sized = |name: &str| word.strip_prefix(name).is_some_and(|rest| rest.starts_with(['2', '3', '4']));
    TYPES.contains(&word) || is_sized("vec") || is_sized("mat")
}

/// It never wraps. The line `marked`, from 1, is underlined.
pub fn wgsl(text: &str, font: &FontId, theme: &Theme, marked: Option<u32>) -> LayoutJob {
    let (mut job, mut line) = (LayoutJob::default(), 1);
    for (token, own) in tokens(text) {
        let colour = match token {
            Token::Comment => theme.muted,
            Token::Number => theme.as_text(theme.good),
            Token::Word if KEYWORDS.contains(&own) => theme.as_text(theme.active),
            Token::Word if is_type(own) => theme.accent,
            Token::Word | Token::Sign | Token::Space => theme.text,
        };
        let is_marked = marked == Some(line) && !own.contains('\n');
        let underline = if is_marked { Stroke::new(1.0, theme.bad) } else { Stroke::NONE };
        job.append(own, 0.0, TextFormat { underline, ..TextFormat::simple(font.clone(), colour) });
        line += own.matches('\n').count() as u32;
    }
    if text.is_empty() {
        // An empty editor still needs a row's height.
        job.append("", 0.0, TextFormat::simple(font.clone(), theme.text));
    }
    job
}
