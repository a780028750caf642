//! The types of file, in lower case, in which each built-in language's work comes.

struct FileTypes {
    script: &'static str,
    notebooks: &'static [&'static str],
}

const ALL: [FileTypes; 2] = [
    FileTypes { script: "py", notebooks: &["ipynb"] },
    FileTypes { script: "r", notebooks: &["rmd", "qmd", "ipynb"] },
];

pub fn is_script(kind: &str) -> bool {
    ALL.iter().any(|types| types.script == kind)
}

pub fn is_code(kind: &str) -> bool {
    is_script(kind) || scripts_of(kind).next().is_some()
}

/// The types of script whose language a notebook of this type may be in.
pub fn scripts_of(notebook: &str) -> impl Iterator<Item = &'static str> {
    ALL.iter().filter(move |types| types.notebooks.contains(&notebook)).map(|types| types.script)
}

/// Whether a notebook of this type is graded in place of a `wanted` file of another.
pub fn stands_in(kind: &str, wanted: &str) -> bool {
    // The name of a Jupyter notebook does not tell its language, so nothing stands in for one.
    let is_of = |script| scripts_of(wanted).eq([script]);
    kind != wanted && scripts_of(kind).any(|script| script == wanted || is_of(script))
}

/// Whether work that is wanted in one type of file may have been done in the other.
pub fn are_akin(kind: &str, wanted: &str) -> bool {
    let is_its_script = scripts_of(wanted).eq([kind]);
    stands_in(kind, wanted) || is_its_script
}
