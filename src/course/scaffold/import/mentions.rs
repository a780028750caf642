//! Whether a source notebook names a file, and whether it does so where students can see.

use itertools::Itertools;
use serde_json::json;

use super::ported::Ported;
use crate::language::{self, starter};
use crate::text::notebook::{Notebook, joined};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mention {
    /// In the starter, or in a test that students get.
    Open,
    /// Only in solutions or hidden tests.
    Secret,
    None,
}

pub struct Mentions {
    open: String,
    all: String,
}

impl Mentions {
    pub fn new(ported: &Ported) -> Self {
        let tests = || ported.questions.iter().flat_map(|own| &own.tests);
        let open_tests = tests().filter(|test| !test.is_hidden).map(|test| test.code.clone());
        // With no starter, all is taken for secret. `verify` says what is wrong with the marks.
        let starter = starter_of(ported).unwrap_or_default().cells.into_iter().map(|cell| cell.source);
        let master = ported.cells.iter().map(|cell| joined(&cell["source"]));
        Self {
            open: starter.chain(open_tests).join("\n"),
            all: master.chain(tests().map(|test| test.code.clone())).join("\n"),
        }
    }

    /// A file's own name counts before its folder's.
    pub fn of(&self, path: &str) -> Mention {
        let by = |is_in: fn(&str, &str) -> bool| {
            let texts = [(&self.open, Mention::Open), (&self.all, Mention::Secret)];
            texts.into_iter().find(|(text, _)| is_in(text, path)).map(|(_, mention)| mention)
        };
        by(names_file).or_else(|| by(names_folder)).unwrap_or(Mention::None)
    }
}

fn starter_of(ported: &Ported) -> Option<Notebook> {
    let written = ported.questions.iter().filter(|own| own.tests.is_empty()).map(|own| &*own.tag);
    let (language, master) =
        (language::of_file("master.ipynb", String::new).ok()?, json!({ "cells": ported.cells }));
    Notebook::read(&starter::of_notebook(&*language, &master.to_string(), &written.collect_vec()).ok()?).ok()
}

/// Whether the text holds `name`, and not only as a piece of a longer one.
fn has_whole(text: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_in_name)
            && (name.ends_with('/') || !text[at + name.len()..].starts_with(is_in_name))
    })
}

fn imports(text: &str, module: &str) -> bool {
    let is_import =
        |line: &&str| line.starts_with("import ") || (line.starts_with("from ") && line.contains(" import "));
    text.lines().map(str::trim_start).filter(is_import).any(|line| has_whole(line, module))
}

fn is_quoted(text: &str, name: &str) -> bool {
    ['\'', '"'].iter().any(|quote| text.contains(&format!("{quote}{name}{quote}")))
}

fn names_file(text: &str, path: &str) -> bool {
    let module = path.strip_suffix(".py").map(|stem| stem.replace('/', "."));
    let name_in_folder = path.rsplit_once('/').filter(|_| names_folder(text, path)).map(|(_, name)| name);
    has_whole(text, path)
        || module.is_some_and(|module| imports(text, &module))
        || name_in_folder.is_some_and(|name| is_quoted(text, name))
}

fn names_folder(text: &str, path: &str) -> bool {
    let Some((folder, _)) = path.split_once('/') else { return false };
    imports(text, folder) || has_whole(text, &format!("{folder}/")) || is_quoted(text, folder)
}
