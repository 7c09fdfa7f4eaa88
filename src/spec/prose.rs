//! A lesson's text: words, `{figures}` and `` `code` ``.

use super::Quote;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece<'a> {
    pub text: &'a str,
    /// Whether `text` is the name of a figure, whose value takes its place.
    pub is_figure: bool,
    pub is_code: bool,
}

/// Code lies between equal runs of backticks. Its braces are its own, unless they hold exactly a figure.
/// Elsewhere, `{{` and `}}` stand for one brace each.
pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut found = Vec::new();
    while let Some(at) = text.find('`') {
        let inside = text[at..].trim_start_matches('`');
        let Some((code, after)) = inside.split_once(&text[at..text.len() - inside.len()]) else { break };
        split_at_braces(&text[..at], false, &mut found);
        split_at_braces(code.trim_matches(['\r', '\n']), true, &mut found);
        text = after;
    }
    split_at_braces(text, false, &mut found);
    found
}

fn split_at_braces<'a>(mut text: &'a str, is_code: bool, found: &mut Vec<Piece<'a>>) {
    let mut add = |text, is_figure| found.push(Piece { text, is_figure, is_code });
    // Two closing braces stay two unless a pair was opened, as they did before there were pairs.
    let mut open_pairs = 0;
    while let Some(at) = text.find(['{', '}']) {
        add(&text[..at], false);
        let (brace, rest) = text[at..].split_at(1);
        let is_pair = !is_code
            && rest.starts_with(brace)
            && if brace == "{" { rest.contains('}') } else { open_pairs > 0 };
        let figure = rest
            .split_once('}')
            .filter(|(name, _)| brace == "{" && (!is_code || name.parse::<Quote>().is_ok()));
        text = match figure {
            _ if is_pair => {
                open_pairs += if brace == "{" { 1 } else { -1 };
                add(brace, false);
                &rest[1..]
            }
            Some((name, after)) => {
                add(name, true);
                after
            }
            None => {
                add(brace, false);
                rest
            }
        };
    }
    add(text, false);
}

#[cfg(test)]
mod tests {
    use super::pieces;

    #[test]
    fn figures_code_and_braces_are_told_apart() {
        let marked = |text| {
            let all = pieces(text).into_iter().filter(|piece| !piece.text.is_empty());
            String::from_iter(all.map(|piece| match (piece.is_figure, piece.is_code) {
                (true, _) => format!("<{}>", piece.text),
                (false, true) => piece.text.to_uppercase(),
                (false, false) => piece.text.to_owned(),
            }))
        };
        for (text, expected) in [
            ("a {result} b", "a <result> b"),
            ("the set {{1, 2}}", "the set {1, 2}"),
            ("{{{result}}}", "{<result>}"),
            ("run `if x { y }` now", "run IF X { Y } now"),
            ("`x = {{0}}` is `{output 3}`", "X = {{0}} is <output 3>"),
            ("```\na `b`\n```", "A `B`"),
            ("one ` tick, }} and { alone", "one ` tick, }} and { alone"),
        ] {
            assert_eq!(marked(text), expected);
        }
    }
}
