//! An Otter source notebook. Its blocks become tags, and each question's tests a cell that checks it.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use regex::Regex;
use serde_json::{Value as Json, json};
use yaml_rust2::{Yaml, YamlLoader};

use super::ported::{Ported, Question, Test};
use crate::text::notebook::joined;

/// The keys of the assignment's configuration that are brought over, or that change no score and no file.
const KNOWN: [&str; 19] = [
    "name",
    "files",
    "student_files",
    "autograder_files",
    "seed",
    "generate",
    "tests",
    "config_file",
    "init_cell",
    "check_all_cell",
    "export_cell",
    "run_tests",
    "runs_on",
    "show_question_points",
    "python_version",
    "strip_solutions_from_all_cells",
    "suppress_no_tests_warning",
    "channel_priority_strict",
    "overwrite_requirements",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

static BOUNDARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\A\s*#\s+(?:(begin|end)\s+(question|prompt|solution|tests)|assignment\s+config)")
});
static FENCED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?ms)^\s*```otter\s*?\n(.*?)^\s*```\s*?$"));
static IGNORED_CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\A##?\s*ignore"));
static IGNORED_LINES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*#\s*(?i:BEGIN\s*IGNORE)(?s:.*?)# END IGNORE[ \t]*\n?|^.*# IGNORE[ \t]*(\n|\z)")
});
static PLUGIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?ms)^[^\n]*# BEGIN PLUGIN.*?# END PLUGIN[^\n]*"));
static TEST_CONFIG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?is)\A[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*")
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?ms)^def\s+(\w+)\s*\((.*?)\)[^\n]*?:"));

pub fn is_source(cells: &[Json]) -> bool {
    cells
        .iter()
        .flat_map(unfenced)
        .any(|cell| cell["cell_type"] == "raw" && BOUNDARY.is_match(&joined(&cell["source"])))
}

/// Where raw cells cannot be made, as in Colab, Otter's blocks stand in fences within Markdown.
fn unfenced(cell: &Json) -> Vec<Json> {
    let text = joined(&cell["source"]);
    if cell["cell_type"] != "markdown" || !FENCED.is_match(&text) {
        return vec![cell.clone()];
    }
    let prose = FENCED.split(&text).map(|piece| new_cell("markdown", piece.trim()));
    let blocks = FENCED.captures_iter(&text).map(|block| new_cell("raw", &block[1]));
    prose.interleave(blocks).filter(|cell| cell["source"] != "").collect()
}

fn new_cell(kind: &str, text: &str) -> Json {
    let mut cell = json!({ "cell_type": kind, "metadata": {}, "source": text });
    if kind == "code" {
        (cell["outputs"], cell["execution_count"]) = (json!([]), Json::Null);
    }
    cell
}

fn tagged(mut cell: Json, tag: &str) -> Json {
    let tags = cell["metadata"]["tags"].as_array().into_iter().flatten().cloned();
    cell["metadata"]["tags"] = tags.chain([tag.into()]).collect();
    cell
}

fn yaml(text: &str) -> Result<Yaml> {
    Ok(YamlLoader::load_from_str(text)?.into_iter().next().unwrap_or(Yaml::Null))
}

fn number(value: &Yaml) -> Option<f64> {
    value.as_f64().or(value.as_i64().map(|whole| whole as f64))
}

fn scalar(value: &Yaml) -> Option<String> {
    value.as_str().map(str::to_owned).or(number(value).map(|number| number.to_string()))
}

/// A question, as its cells go by.
struct Open {
    config: Yaml,
    name: String,
    /// The block within it.
    block: Option<String>,
    ask: String,
    /// The places of its prompt's and its solution's cells among the master's.
    prompt: Vec<usize>,
    solution: Vec<usize>,
    /// Each with the points that it names.
    tests: Vec<(Test, Option<f64>)>,
}

pub fn read(source: &[Json], folder: &Path, exercise: &str) -> Result<Ported> {
    let mut ported = Ported { grader: "Otter", ..Ported::default() };
    let (mut config, mut open) = (Yaml::Null, None::<Open>);
    ported.cells.push(new_cell("code", "import labcheck"));
    for (mut cell, number) in source
        .iter()
        .zip(1..)
        .flat_map(|(cell, number)| unfenced(cell).into_iter().map(move |own| (own, number)))
    {
        let text = joined(&cell["source"]);
        let at = || format!("cell {number}");
        let boundary = BOUNDARY.captures(&text).filter(|_| cell["cell_type"] == "raw");
        let words = boundary.map(|found| {
            [1, 2].map(|at| found.get(at).map_or(String::new(), |word| word.as_str().to_lowercase()))
        });
        match (words.as_ref().map(|[edge, block]| (&**edge, &**block)), &mut open) {
            _ if IGNORED_CELL.is_match(&text) => {}
            (Some(("", _)), _) => config = read_config(&text, folder).with_context(at)?,
            (Some(("begin", "question")), None) => {
                let config = yaml(&text).with_context(at)?;
                let name = scalar(&config["name"])
                    .with_context(|| format!("the question in cell {number} has no name"))?;
                open = Some(Open {
                    config,
                    name,
                    block: None,
                    ask: String::new(),
                    prompt: Vec::new(),
                    solution: Vec::new(),
                    tests: Vec::new(),
                });
            }
            (Some(("end", "question")), Some(Open { block: None, .. })) => {
                open.take().into_iter().try_for_each(|own| own.close(&mut ported, exercise))?
            }
            (Some(("begin", name)), Some(Open { block: block @ None, .. })) if name != "question" => {
                *block = Some(name.to_owned())
            }
            (Some(("end", name)), Some(Open { block, .. })) if block.as_deref() == Some(name) => {
                *block = None
            }
            (Some((edge, name)), _) => bail!(
                "`{} {}` in cell {number} does not fit the blocks around it",
                edge.to_uppercase(),
                name.to_uppercase()
            ),
            (None, Some(question)) if question.block.as_deref() == Some("tests") => {
                ensure!(
                    cell["cell_type"] == "code",
                    "cell {number} is among a question's tests, and is not code"
                );
                question.tests.push(
                    test(&cell, config["tests"]["ok_format"].as_bool() != Some(false)).with_context(at)?,
                );
            }
            (None, question) => {
                if PLUGIN.is_match(&text) {
                    ported.notes.push(format!("the call of a plugin in cell {number} was left out"));
                }
                let text = IGNORED_LINES.replace_all(&PLUGIN.replace_all(&text, ""), "").into_owned();
                match question.as_mut().map(|own| (own.block.clone(), own)) {
                    Some((Some(block), own)) if block == "prompt" => own.prompt.push(ported.cells.len()),
                    Some((Some(_), own)) => own.solution.push(ported.cells.len()),
                    Some((None, own)) if cell["cell_type"] == "markdown" && own.solution.is_empty() => {
                        own.ask = text.clone()
                    }
                    _ => {}
                }
                cell["source"] = with_students_seed(&text, &config).into();
                ported.cells.push(cell);
            }
        }
    }
    if let Some(Open { name, .. }) = open {
        bail!("the question `{name}` has no `END QUESTION`");
    }
    configure(&mut ported, &config);
    // Cells that were split or added need ids of their own, where the others have them.
    if source.iter().any(|cell| cell["id"].is_string()) {
        let new = ported.cells.iter_mut().enumerate().filter(|(_, cell)| !cell["id"].is_string());
        new.for_each(|(at, cell)| cell["id"] = format!("labcheck-{at}").into());
    }
    Ok(ported)
}

/// The configuration cell's keys win over those of the file that it names.
fn read_config(text: &str, folder: &Path) -> Result<Yaml> {
    let own = yaml(text)?;
    let Some(name) = own["config_file"].as_str() else { return Ok(own) };
    let mut all =
        yaml(&std::fs::read_to_string(folder.join(name)).with_context(|| format!("cannot read {name}"))?)?
            .into_hash()
            .unwrap_or_default();
    all.extend(own.into_hash().unwrap_or_default());
    Ok(Yaml::Hash(all))
}

fn with_students_seed(code: &str, config: &Yaml) -> String {
    let Some((name, value)) =
        config["seed"]["variable"].as_str().zip(scalar(&config["seed"]["student_value"]))
    else {
        return code.to_owned();
    };
    pattern(&format!(r"(?m)^([ \t]*{}\s*=\s*)[^=\n].*", regex::escape(name)))
        .replace_all(code, format!("${{1}}{value}"))
        .into_owned()
}

fn configure(ported: &mut Ported, config: &Yaml) {
    let paths = |key: &str| config[key].as_vec().into_iter().flatten().filter_map(scalar).collect_vec();
    (ported.support, ported.grading_files) = (paths("files"), paths("autograder_files"));
    ported.solution_files = paths("student_files");
    let (generate, seed) = (&config["generate"], &config["seed"]);
    let variable = seed["variable"].as_str().or(generate["seed_variable"].as_str());
    ported.before_each_cell =
        scalar(&seed["autograder_value"]).or(scalar(&generate["seed"])).map(|seed| match variable {
            Some(name) => format!("{name} = {seed}"),
            None => format!("__import__('numpy').random.seed({seed})\n__import__('random').seed({seed})"),
        });
    let keys = |table: &Yaml| {
        table
            .as_hash()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !matches!(value, Yaml::Boolean(false) | Yaml::Null))
            .filter_map(|(key, _)| scalar(key))
            .collect_vec()
    };
    let of_grading = keys(generate)
        .into_iter()
        .filter(|key| !key.starts_with("seed"))
        .map(|key| format!("generate.{key}"));
    let left = keys(config).into_iter().filter(|key| !KNOWN.contains(&&**key)).chain(of_grading).join(", ");
    ported.notes.extend((!left.is_empty()).then(|| format!("these settings were not brought over: {left}")));
}

/// A test's cell, and the points that it names. `is_doctest` says that its saved output is what it must give.
fn test(cell: &Json, is_doctest: bool) -> Result<(Test, Option<f64>)> {
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\A[ \t]*#[^\n]*\bhidden\b[^\n]*"));
    let text = IGNORED_LINES.replace_all(&joined(&cell["source"]), "").into_owned();
    let config = TEST_CONFIG.captures(&text).map_or(Ok(Yaml::Null), |found| yaml(&found[1]))?;
    let mut code = HIDDEN.replace(&TEST_CONFIG.replace(&text, ""), "").trim_matches('\n').to_owned();
    let outputs = cell["outputs"].as_array().map_or(&[][..], Vec::as_slice);
    let output: String =
        outputs.iter().flat_map(|own| [&own["text"], &own["data"]["text/plain"]]).map(joined).collect();
    if let Some(function) = FUNCTION.captures(&code).filter(|_| !is_doctest) {
        // Otter gives the function the student's variables that its parameters name.
        let names = function[2]
            .split(',')
            .filter_map(|own| own.split([':', '=']).next())
            .map(str::trim)
            .filter(|name| !name.is_empty());
        let call = format!(
            "{}({})",
            &function[1],
            names.map(|name| if name == "env" { "globals()" } else { name }).join(", ")
        );
        let end = code.rfind(&format!("\n{}(", &function[1])).unwrap_or(code.len());
        code = format!("{}\n\n_ = {call}", code[..end].trim_end());
    }
    let was_run = !outputs.is_empty() || !cell["execution_count"].is_null();
    let test = Test {
        output: (is_doctest && was_run).then(|| output.trim_end().to_owned()),
        feedback: scalar(&config["failure_message"]),
        is_hidden: config["hidden"].as_bool().unwrap_or(HIDDEN.is_match(&text)),
        code,
        ..Test::default()
    };
    Ok((test, number(&config["points"])))
}

impl Open {
    fn close(self, ported: &mut Ported, exercise: &str) -> Result<()> {
        let (name, is_manual) = (&self.name, self.config["manual"].as_bool() == Some(true));
        let model = self.solution.iter().map(|at| joined(&ported.cells[*at]["source"])).join("\n");
        let is_prose = |at: &usize| ported.cells[*at]["cell_type"] != "code";
        let (prose, code): (Vec<usize>, Vec<usize>) = self.solution.iter().copied().partition(is_prose);
        for at in &prose {
            let cell = &mut ported.cells[*at];
            if !cell["metadata"]["tags"].as_array().is_some_and(|tags| tags.contains(&"otter_include".into()))
            {
                cell["source"] =
                    format!("<!-- BEGIN SOLUTION -->\n{}\n<!-- END SOLUTION -->", joined(&cell["source"]))
                        .into();
            }
        }
        if is_manual {
            // Handed-out notebooks know their checks by the question's name, so the answer needs another.
            let tag = if self.tests.is_empty() { name.clone() } else { format!("{name}-answer") };
            let mut answer =
                [if self.prompt.is_empty() { &prose[..prose.len().min(1)] } else { &self.prompt }, &code]
                    .concat();
            if answer.is_empty() {
                answer.push(ported.cells.len());
                ported.cells.push(new_cell("markdown", ""));
            }
            for at in answer {
                let cell = &mut ported.cells[at];
                let text = joined(&cell["source"]);
                // An answer's cell with no mark in it would be emptied.
                if !text.contains("SOLUTION") && !text.is_empty() {
                    let marks = if cell["cell_type"] == "code" {
                        "# BEGIN SOLUTION NO PROMPT\n# END SOLUTION"
                    } else {
                        "<!-- BEGIN SOLUTION -->\n<!-- END SOLUTION -->"
                    };
                    cell["source"] = format!("{text}\n{marks}").into();
                }
                *cell = tagged(cell.take(), &tag);
            }
            let points = number(&self.config["points"]);
            ported
                .notes
                .extend(points.is_none().then(|| format!("`{name}` names no points, and was given 1")));
            let question = Question {
                id: ported.new_id(name),
                tag,
                ask: self.ask.clone(),
                points: points.unwrap_or(1.0),
                criteria: model,
                ..Question::default()
            };
            ported.questions.push(question);
        }
        if self.tests.is_empty() {
            ported.notes.extend((!is_manual).then(|| {
                format!("`{name}` has no tests and is not manual, so it earns nothing, as in Otter")
            }));
            return Ok(());
        }
        let id = ported.new_id(&if is_manual { format!("{name}_tests") } else { name.clone() });
        ported.notes.extend(is_manual.then(|| format!("`{name}` is manual and has tests; those are the part `{id}`, with points of their own as in Otter")));
        let check = if self.config["check_cell"].as_bool() == Some(false) {
            format!("# The tests of {name} run here.")
        } else {
            format!("labcheck.check(\"{exercise}.{id}\")")
        };
        ported.cells.push(tagged(new_cell("code", &check), name));
        let weights =
            self.weights().with_context(|| format!("the points of `{name}` do not fit its tests"))?;
        let tests = self
            .tests
            .into_iter()
            .zip(&weights)
            .map(|((test, _), weight)| Test { weight: *weight, ..test })
            .collect();
        let all_or_nothing = self.config["all_or_nothing"].as_bool() == Some(true);
        let points = (weights.iter().sum::<f64>() * 1e9).round() / 1e9;
        ported.questions.push(Question {
            id,
            tag: self.name,
            ask: self.ask,
            points,
            tests,
            all_or_nothing,
            criteria: String::new(),
        });
        Ok(())
    }

    /// Each test's points. Those that name none share what is left of the question's.
    fn weights(&self) -> Option<Vec<f64>> {
        let points = &self.config["points"];
        let named: Vec<Option<f64>> = match points.as_vec() {
            Some(each) if each.len() != self.tests.len() => return None,
            Some(each) => each.iter().map(number).collect(),
            None => self.tests.iter().map(|(_, points)| *points).collect(),
        };
        let given: f64 = named.iter().flatten().sum();
        let for_each = points.is_hash().then(|| number(&points["each"]).unwrap_or(1.0) * named.len() as f64);
        let left =
            number(points).or(for_each).map_or(if given == 0.0 { 1.0 } else { 0.0 }, |total| total - given);
        let share = left.max(0.0) / named.iter().filter(|own| own.is_none()).count() as f64;
        (left > -1e-9).then(|| named.iter().map(|own| own.unwrap_or(share)).collect())
    }
}
