//! An operator's text, made fit to lie inside a kernel: its names cannot clash with the kernel's, and
//! its loops cannot run for ever on a value that the CPU never met. Its lines keep their numbers.

use super::machine::STEP_LIMIT;
use super::program::Program;
use super::tokens::{Token, tokens};

const PREFIX: &str = "user_";

impl Program {
    /// The user's text, and then what kernels call: `Value`, `Item`, `identity`, `lift`, `join` and `finish`.
    pub fn for_kernels(&self) -> [String; 2] {
        let (text, value) = rewritten(&self.text);
        let item = match self.arity {
            1 => self.element.to_string(),
            lanes => format!("vec{lanes}<{}>", self.element),
        };
        let mut wrappers = format!("alias Value = {value};\nalias Item = {item};\n");
        let rewind = if self.has_loops { "operator_turns = 0u; " } else { "" };
        if self.has_loops {
            wrappers += &format!(
                "var<private> operator_turns: u32;\n\
                 fn operator_is_spent() -> bool {{ operator_turns++; return operator_turns > {STEP_LIMIT}u; }}\n"
            );
        }
        let calls = [
            ("identity()", "identity()"),
            ("lift(item: Item, index: u32)", "item(item, index)"),
            ("join(earlier: Value, later: Value)", "join(earlier, later)"),
        ];
        let finish = self.finish.as_ref().map(|_| ("finish(total: Value)", "finish(total)"));
        for (head, call) in calls.into_iter().chain(finish) {
            wrappers += &format!("fn {head} -> Value {{ {rewind}return {PREFIX}{call}; }}\n");
        }
        [text, wrappers]
    }
}

/// Each token but spaces and comments, with its position among all of them and its depth in braces.
fn meaningful<'a>(all: &[(Token, &'a str)]) -> Vec<(usize, &'a str, usize)> {
    let kept =
        all.iter().enumerate().filter(|(_, (token, _))| !matches!(token, Token::Space | Token::Comment));
    let mut depth = 0usize;
    let placed = |(at, &(_, text)): (usize, &(Token, &'a str))| {
        depth = (depth + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
        (at, text, depth)
    };
    kept.map(placed).collect()
}

/// The text, and the type that its `identity` returns.
fn rewritten(text: &str) -> (String, String) {
    let all = Vec::from_iter(tokens(text));
    let (words, mut pieces) =
        (meaningful(&all), Vec::from_iter(all.iter().map(|(_, text)| text.to_string())));
    let declares = |word: &str, depth| depth == 0 && ["fn", "struct", "alias", "const"].contains(&word);
    let declared =
        Vec::from_iter(words.windows(2).filter(|pair| declares(pair[0].1, pair[0].2)).map(|pair| pair[1].1));
    // The declaration that is being read, and the type that it returns.
    let (mut kind, mut name, mut returned, mut value) = ("", "", String::new(), String::new());
    let (mut is_in_result, mut awaits_body) = (false, false);
    for (number, &(at, word, depth)) in words.iter().enumerate() {
        let near = |offset| words.get(number.wrapping_add_signed(offset)).map_or("", |other| other.1);
        if declares(word, depth) {
            (kind, name, returned) = (word, near(1), String::new());
        }
        let is_member = near(-1) == "." || near(-1) == "@" || (kind == "struct" && near(1) == ":");
        if declared.contains(&word) && !is_member {
            pieces[at].insert_str(0, PREFIX);
        }
        match word {
            ">" if depth == 0 && kind == "fn" && near(-1) == "-" => is_in_result = true,
            "loop" | "for" | "while" => awaits_body = true,
            "{" if std::mem::take(&mut awaits_body) => {
                let zero = if returned.is_empty() { String::new() } else { format!("{returned}()") };
                pieces[at] += &format!(" if operator_is_spent() {{ return {zero}; }}");
            }
            "{" if std::mem::take(&mut is_in_result) && name == "identity" => value.clone_from(&returned),
            _ if is_in_result => returned += &pieces[at],
            _ => {}
        }
    }
    (pieces.concat(), value)
}
