//! WGSL's text in pieces, for colouring and renaming. It takes any text, and loses none of it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Word,
    Number,
    Comment,
    Space,
    Sign,
}

pub fn tokens(mut text: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let run = |belongs: fn(char) -> bool| text.find(|own| !belongs(own)).unwrap_or(text.len());
        let (token, length) = match first {
            '/' if text.starts_with("//") => (Token::Comment, run(|own| !ends_line(own))),
            '/' if text.starts_with("/*") => (Token::Comment, block_comment(text)),
            '0'..='9' => (Token::Number, run(|own| own.is_ascii_alphanumeric() || own == '.')),
            _ if first.is_whitespace() => (Token::Space, run(char::is_whitespace)),
            _ if is_in_word(first) => (Token::Word, run(is_in_word)),
            _ => (Token::Sign, first.len_utf8()),
        };
        let (own, rest) = text.split_at(length);
        text = rest;
        Some((token, own))
    })
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !(character.is_ascii() || character.is_whitespace())
}

/// They nest.
fn block_comment(text: &str) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        match bytes.get(at..at + 2) {
            Some(b"/*") => (at, depth) = (at + 2, depth + 1),
            Some(b"*/") => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}
