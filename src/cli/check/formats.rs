//! `--format` and `--output`: which reports to write, and where each goes.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{ArgMatches, Command, FromArgMatches};

use crate::submission::answers::JSON_FILE;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
    Junit,
    Github,
    Gradescope,
    Prairielearn,
    Classroom50,
}

const PLATFORMS: [Format; 3] = [Format::Gradescope, Format::Prairielearn, Format::Classroom50];

#[derive(clap::Args)]
struct Options {
    /// The report's form; may be repeated [default: text, or as the output's extension says]
    #[arg(long, value_enum)]
    format: Vec<Format>,
    /// Write the format named before this option to a file
    #[arg(long, short, value_name = "FILE")]
    output: Vec<PathBuf>,
}

/// Each format with its file. At most one has none, and goes to standard output.
pub struct Formats(pub Vec<(Format, Option<PathBuf>)>);

impl Formats {
    pub fn has(&self, wanted: Format) -> bool {
        self.0.iter().any(|(format, _)| *format == wanted)
    }

    /// Whether a course platform will record the score.
    pub fn has_platform(&self) -> bool {
        PLATFORMS.into_iter().any(|format| self.has(format))
    }

    /// `format_at` and `output_at` are the options' places on the command line.
    fn pair(options: Options, format_at: &[usize], output_at: &[usize]) -> Result<Self, String> {
        let is_one_each = options.format.len() == 1 && options.output.len() == 1;
        let mut pairs: Vec<_> = options.format.into_iter().map(|format| (format, None)).collect();
        for (file, at) in options.output.into_iter().zip(output_at) {
            if is_work(&file) {
                return Err(format!(
                    "--output {} could replace a student's work; choose another name",
                    file.display()
                ));
            }
            if pairs.iter().any(|(_, taken)| taken.as_ref() == Some(&file)) {
                return Err(format!(
                    "--output {} is given twice; give each format its own file",
                    file.display()
                ));
            }
            let owner = if is_one_each { Some(0) } else { format_at.iter().rposition(|format| format < at) };
            match owner.map(|owner| &mut pairs[owner]) {
                Some((format, None)) if is_misnamed(&file, *format) => {
                    let file = file.display();
                    return Err(format!(
                        "{file} is named for another format; put each --output right after its --format"
                    ));
                }
                Some((_, free @ None)) => *free = Some(file),
                _ => pairs.push((implied(&file)?, Some(file))),
            }
        }
        pairs.iter_mut().for_each(|(_, file)| drop(file.take_if(|file| file == Path::new("-"))));
        if pairs.iter().filter(|(_, file)| file.is_none()).count() > 1 {
            return Err(
                "only one format can be printed; follow each of the others with --output FILE".to_owned()
            );
        }
        Ok(Self(if pairs.is_empty() { vec![(Format::Text, None)] } else { pairs }))
    }
}

fn extension(file: &Path) -> String {
    crate::text::extension(&file.to_string_lossy())
}

fn implied(file: &Path) -> Result<Format, String> {
    match extension(file).as_str() {
        "txt" => Ok(Format::Text),
        "json" => Ok(Format::Json),
        "html" | "htm" => Ok(Format::Html),
        "xml" => Ok(Format::Junit),
        _ => Err(format!(
            "put a --format before --output {}, or end it in .txt, .json, .html or .xml",
            file.display()
        )),
    }
}

fn is_misnamed(file: &Path, format: Format) -> bool {
    match implied(file) {
        Ok(Format::Json) => format != Format::Json && !PLATFORMS.contains(&format),
        Ok(named @ (Format::Html | Format::Junit)) => format != named,
        _ => false,
    }
}

fn is_work(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(JSON_FILE))
        || ["toml", "sql", "jsonl"].contains(&extension(file).as_str())
        || crate::language::file_types::is_code(&extension(file))
}

// Derived parsing loses the order of two different options, which the pairing needs.
impl FromArgMatches for Formats {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |id| matches.indices_of(id).into_iter().flatten().collect::<Vec<_>>();
        Self::pair(Options::from_arg_matches(matches)?, &places("format"), &places("output"))
            .map_err(|message| clap::Error::raw(ErrorKind::ArgumentConflict, message))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|formats| *self = formats)
    }
}

impl clap::Args for Formats {
    fn augment_args(command: Command) -> Command {
        Options::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Options::augment_args_for_update(command)
    }
}
