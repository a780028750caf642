//! `labcheck init`

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::{Shared, output};
use crate::course::handout;
use crate::spec::instance::normal_id;
use crate::submission::files::Files;
use crate::text::notebook::is_notebook;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labcheck init hw\n  labcheck init hw --pack clustering --student s1042")]
pub struct Args {
    /// The folder to write to; files that are there already are left as they are
    dir: PathBuf,
}

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    let dir = args.dir.display();
    let existing = if args.dir.exists() { shared.files(&args.dir)? } else { Files::default() };
    // Only answers directly in this folder count; a subfolder's belong to another workspace.
    let is_workspace = args.dir.join(crate::submission::answers::TOML_FILE).exists();
    let existing = if is_workspace { existing } else { Files::default() };
    let (chosen, there) = shared.choose(&existing, None)?;
    let (pack_line, student_line) = (there.answers.pack, there.student);
    let is_same_pack = pack_line.is_none_or(|line| line.eq_ignore_ascii_case(&chosen.pack.name));
    let is_same_student = student_line.as_deref().map(normal_id) == chosen.student.as_deref().map(normal_id);
    ensure!(
        !is_workspace || (is_same_pack && is_same_student),
        "{dir} holds answers for another pack or student, and was left as it is; give a new folder"
    );

    let files = handout::workspace(&chosen.pack, chosen.student.as_deref())?;
    fs::create_dir_all(&args.dir).with_context(|| format!("cannot make the folder {dir}"))?;
    let mut message = String::new();
    for (name, bytes) in &files {
        let path = args.dir.join(name);
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let done = match folder.and_then(|()| File::create_new(&path)?.write_all(bytes)) {
            Ok(()) => "wrote",
            Err(error) if error.kind() == ErrorKind::AlreadyExists => "kept ",
            Err(error) => return Err(error).with_context(|| format!("cannot write {}", path.display())),
        };
        message += &format!("{done} {}\n", path.display());
    }
    shared.remember_course(&args.dir)?;
    let course = shared
        .course
        .as_ref()
        .filter(|_| Shared { course: None, ..shared.clone() }.for_submission(&args.dir).is_err());
    let course = course.map(|course| format!(" --course {}", course.display())).unwrap_or_default();
    let notebook =
        files.iter().find(|(name, _)| is_notebook(name)).filter(|_| chosen.pack.exercises.len() == 1);
    let sheet = args.dir.join(&notebook.unwrap_or(&files[0]).0);
    message += &format!(
        "\nNext: open {}, fill in your answers, and run `labcheck check {dir}{course}`.\nOr answer in the browser: `labcheck open {dir}`.\n",
        sheet.display()
    );
    output::print(&printable(&message))?;
    Ok(ExitCode::SUCCESS)
}
