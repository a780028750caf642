//! An exercise's `[lab]`: its language, its files, and the cells that its parts name.

use crate::language::{self, Language, markdown_starter, starter};
use crate::report::Kind;
use crate::spec::read::{At, LabTable, Reader, Text};
use crate::spec::{Lab, Part};
use crate::text::nearest;
use crate::text::notebook::{Notebook, is_document, is_notebook};

pub fn read(
    reader: &Reader<'_>,
    table: &At<LabTable>,
    language: Option<Box<dyn Language>>,
    parts: &[Part],
) -> Option<Lab> {
    let at = reader.at(table);
    if table.solution.is_none() || table.command.is_some() {
        reader.required(&table.starter, "starter", &at);
    }
    let name = reader.required(&table.file, "file", &at)?;
    let mut file = reader.work_file(name, table.starter.as_ref());
    let solution = table.solution.as_ref().and_then(|name| reader.text_beside(name));
    let files = |names: &[Text]| -> Vec<_> {
        names
            .iter()
            .filter_map(|name| Some((name.to_string(), reader.beside(name, &reader.at(name))?)))
            .collect()
    };
    let (support, grading_files) = (files(&table.support), files(&table.grading_files));
    let solution_files = files(&table.solution_files);
    let is_shared =
        |name: &&Text| table.support.iter().chain(&table.grading_files).any(|own| **own == ***name);
    for name in table.solution_files.iter().filter(is_shared) {
        let cause =
            "is in `support` or `grading_files` too, so it would replace each student's own; list it once";
        reader.report(&reader.at(name), format!("`{}` {cause}", **name));
    }
    let language = language?;
    let cells = |own: &Option<Text>, text: &str| {
        let own = own.as_ref()?;
        if (is_notebook(own), is_document(own)) != (is_notebook(name), is_document(name)) {
            reader.report(
                &reader.at(own),
                format!("`{}` must be the same type of file as `{}`", **own, **name),
            );
        }
        let read = (is_notebook(own) && is_notebook(name)).then(|| Notebook::read_as(own, text))?;
        read.map_err(|error| reader.report(&reader.at(own), format!("{} is not a notebook: {error}", **own)))
            .ok()
    };
    let master = cells(&table.solution, solution.as_deref().unwrap_or_default());
    if let (None, Some((own, text))) = (&table.starter, table.solution.as_ref().zip(solution.as_ref())) {
        let written =
            parts.iter().filter(|part| part.kind == Kind::Written).filter_map(|part| part.cell.as_deref());
        let made = match master {
            Some(_) if is_document(own) => {
                markdown_starter::of_document(&*language, text, &written.collect::<Vec<_>>())
            }
            Some(_) => starter::of_notebook(&*language, text, &written.collect::<Vec<_>>()),
            None if is_notebook(name) => return None,
            None => starter::of_code(&*language, text),
        };
        file.starter =
            made.map_err(|cause| reader.report(&reader.at(own), format!("{}: {cause}", **own))).ok()?;
    }
    let starter =
        cells(if table.starter.is_some() { &table.starter } else { &table.solution }, &file.starter);
    check_cells(reader, parts, is_notebook(name), [("solution", &master), ("starter", &starter)]);
    let before_each_cell = table.before_each_cell.clone();
    Some(Lab {
        file,
        starter,
        solution,
        master,
        language,
        support,
        grading_files,
        solution_files,
        before_each_cell,
        at,
    })
}

pub fn language(reader: &Reader<'_>, table: &At<LabTable>) -> Option<Box<dyn Language>> {
    let (name, at) = (table.file.as_ref()?, &reader.at(table));
    let authors = || table.solution.iter().chain(&table.starter).find_map(|own| reader.peek_beside(own));
    let language = match &table.command {
        Some(command) if command.is_empty() => {
            Err((command.offset(), "the command is empty; name a program"))
        }
        Some(command) => Ok(language::of_command(command, &table.readable)),
        None if reader.was_reported(at, &["command"]) => return None,
        None => {
            language::of_file(name, || authors().unwrap_or_default()).map_err(|cause| (name.offset(), cause))
        }
    };
    language.map_err(|(offset, cause)| reader.report(&reader.at_offset(offset), cause)).ok()
}

/// Each part's `cell` is in both of the author's notebooks.
fn check_cells(
    reader: &Reader<'_>,
    parts: &[Part],
    is_notebook: bool,
    notebooks: [(&str, &Option<Notebook>); 2],
) {
    for (part, tag) in parts.iter().filter_map(|part| Some((part, part.cell.as_ref()?))) {
        if !is_notebook {
            reader.report(&part.at, "only a lab whose `file` is a notebook has cells; remove `cell`");
        }
        let mut notebooks =
            notebooks.iter().filter_map(|(name, notebook)| Some((name, &notebook.as_ref()?.cells)));
        if let Some((name, cells)) = notebooks.find(|(_, cells)| !cells.iter().any(|cell| cell.has_tag(tag)))
        {
            let tags: Vec<&str> = cells.iter().flat_map(|cell| &cell.tags).map(String::as_str).collect();
            let is_document = cells.iter().any(|cell| cell.first_line.is_some());
            let how = if is_document { "make it a chunk's label or a div's id" } else { "add it in Jupyter" };
            let remedy = nearest(tag, &tags).map_or(how.to_owned(), |own| format!("did you mean `{own}`?"));
            reader.report(&part.at, format!("no cell of the {name} has the tag `{tag}`; {remedy}"));
        }
    }
}
