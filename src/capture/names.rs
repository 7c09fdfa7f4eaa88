//! A function's name as its author wrote it, from the symbol of the code that was outlined from it.

/// None for a symbol that says nothing of the function around the region.
pub fn plain_name(symbol: &str) -> Option<String> {
    // `relax._omp_fn.0`, `relax.omp_outlined`, `relax.constprop.0`; or only `.omp_outlined.`.
    let stem = symbol.split('.').next().filter(|stem| !stem.is_empty())?;
    if stem == "MAIN__" {
        return Some("main program".to_owned());
    }
    if let Some((_, procedure)) = stem.split_once("_MOD_").filter(|_| stem.starts_with("__")) {
        return Some(procedure.to_owned());
    }
    // A demangler would take a plain `f` for the type `float`.
    if !stem.starts_with("_Z") && !stem.starts_with("_R") {
        return Some(stem.to_owned());
    }
    Some(without_types(&addr2line::demangle_auto(stem.into(), None)))
}

/// `void solver::relax<double>(Graph const&) const` becomes `solver::relax`.
pub fn without_types(signature: &str) -> String {
    let signature = signature.replace("(anonymous namespace)::", "").replace("operator()", "operator");
    let (mut depth, mut name) = (0_u32, String::new());
    for character in signature.chars() {
        match character {
            '<' | '(' | '[' if name.ends_with("operator") && character == '<' => name.push(character),
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => name.push(character),
            _ => {}
        }
    }
    let name = name.replace(" const", "");
    let name = name.split_whitespace().last().unwrap_or(&signature);
    // A lambda goes by the function that it is in.
    let name = name.split("::{lambda").next().unwrap_or(name);
    if name.ends_with("::operator") { format!("{name}()") } else { name.to_owned() }
}

/// The file, function and line in LLVM's `;file;function;line;column;;`.
pub fn noted_place(note: &[u8]) -> Option<(String, String, u32)> {
    let note = String::from_utf8_lossy(note);
    let fields: Vec<_> = note.strip_prefix(';')?.trim_end_matches(';').rsplitn(4, ';').collect();
    let [_, line, function, file] = fields[..] else { return None };
    Some((file.to_owned(), without_types(function), line.parse().ok().filter(|line| *line > 0)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outlined_code_is_named_after_the_function_around_it() {
        for (symbol, name) in [
            ("relax._omp_fn.0", Some("relax")),
            ("f._omp_fn.0", Some("f")),
            ("_ZN4GridclEi._omp_fn.0", Some("Grid::operator()")),
            ("relax.omp_outlined", Some("relax")),
            (".omp_outlined..4", None),
            ("__grid_MOD_relax._omp_fn.1", Some("relax")),
            ("_ZN6solver5relaxIdEEvPT_i._omp_fn.0", Some("solver::relax")),
            ("_ZNK4Grid5sweepEv._omp_fn.2", Some("Grid::sweep")),
            ("_ZZ4mainENKUliE_clEi._omp_fn.0", Some("main")),
        ] {
            assert_eq!(plain_name(symbol).as_deref(), name, "{symbol}");
        }
        assert_eq!(noted_place(b";a;b.c;relax;88;1;;"), Some(("a;b.c".into(), "relax".into(), 88)));
        assert_eq!(noted_place(b";unknown;unknown;0;0;;"), None);
    }
}
