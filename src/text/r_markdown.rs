//! An R Markdown or Quarto document, as knitr reads it.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

/// How a chunk's `eval` is written for the adapter, where only running it can tell. It is Quarto's own form.
const EVAL_IF: &str = "#| eval: !expr ";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

static CHUNK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([\t >]*)(`{3,})\s*\{([a-zA-Z0-9_]+)( *[ ,].*)?\}\s*$"));
static DIV: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*:{3,}\s*\{[^}]*#([\w.:-]+)"));
static DEFAULT_EVAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[^#\n]*opts_chunk\$set\((?:[^()#]|#[^\n]*\n|\([^()]*\))*?\beval\s*=\s*(\w+)\s*[,)#]")
});
static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#\|\s*([\w.-]+):\s*(.*?)\s*(?:\s#.*)?$"));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*<<(.+)>>\s*$"));

/// A chunk, a fenced div with an id, or the prose between those.
#[derive(Default)]
pub struct Block {
    /// Its lines in the document, counted from 0, without its fences.
    pub lines: Range<usize>,
    pub is_code: bool,
    pub runs: bool,
    /// A chunk's label, or a div's id.
    pub label: Option<String>,
    /// What stands before each line of a chunk in a list or a quotation.
    pub indent: String,
    /// The expression that decides whether a chunk runs, if its header has one.
    condition: Option<String>,
    /// The label of a chunk whose code it runs.
    borrows: Option<String>,
}

pub struct Document<'a> {
    pub lines: Vec<&'a str>,
    pub blocks: Vec<Block>,
    /// The lines of the YAML header.
    header: Range<usize>,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str) -> Self {
        let lines = text.split('\n').collect_vec();
        let mut document = Self { header: header(&lines), lines, blocks: Vec::new() };
        let mut default = document.setting("execute", "eval").or(document.setting("opts_chunk", "eval"));
        let (mut at, mut start, mut label) = (document.header.end, 0, None);
        // How many divs are open, from the labelled one inwards.
        let mut depth = 0_usize;
        while let Some(&line) = document.lines.get(at) {
            let fence = line.trim().strip_prefix(":::").map(|rest| rest.trim_start_matches(':').is_empty());
            let opened = DIV.captures(line).filter(|_| depth == 0).map(|found| found[1].to_owned());
            if depth > 0 || opened.is_some() {
                depth = fence.map_or(depth, |closes| if closes { depth - 1 } else { depth + 1 });
            }
            let chunk = document.chunk(at, default.as_deref());
            if chunk.is_none() && opened.is_none() && (depth > 0 || label.is_none()) {
                at += 1;
                continue;
            }
            document.blocks.push(Block { lines: start..at, label: label.clone(), ..Block::default() });
            (at, label) = (at + 1, opened.or(label.filter(|_| depth > 0)));
            if let Some((chunk, next)) = chunk {
                let code = document.text(&chunk);
                let set = DEFAULT_EVAL.captures(&code).filter(|_| chunk.runs);
                (default, at) = (set.map(|found| found[1].to_owned()).or(default), next);
                document.blocks.push(chunk);
            }
            start = at;
        }
        document.blocks.push(Block { lines: start..at, label, ..Block::default() });
        document
    }

    /// The chunk that opens at this line, and the line after it. Another chunk's header also ends it.
    fn chunk(&self, at: usize, default: Option<&str>) -> Option<(Block, usize)> {
        let found = CHUNK.captures(self.lines[at])?;
        let fence_of = |line: &str| line.trim_start_matches(['\t', ' ', '>']).trim_end().to_owned();
        let closes =
            |line: &str| fence_of(line).starts_with(&found[2]) && fence_of(line).chars().all(|c| c == '`');
        let opens = |line: &str| CHUNK.captures(line).is_some_and(|own| own[2] == found[2]);
        let body = self.lines[at + 1..].iter().take_while(|line| !closes(line) && !opens(line));
        let end = at + 1 + body.count();
        let mut chunk =
            Block { lines: at + 1..end, is_code: true, indent: found[1].to_owned(), ..Block::default() };

        let mut options = options(found.get(4).map_or("", |own| own.as_str()));
        for line in self.text(&chunk).lines().map(str::trim).skip_while(|line| line.is_empty()) {
            let Some(rest) = line.strip_prefix("#|") else { break };
            match OPTION.captures(line) {
                Some(own) => options.push((own[1].replace('-', "."), own[2].to_owned())),
                None => options.extend(self::options(rest).into_iter().filter(|_| rest.contains('='))),
            }
        }
        let option =
            |name: &str| options.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.as_str());
        let unquoted = |text: &str| text.trim_matches(['"', '\'']).to_owned();
        let eval = option("eval").or(default).unwrap_or("TRUE");
        let is_r = option("engine").map_or(found[3].to_owned(), unquoted).eq_ignore_ascii_case("r");
        chunk.runs = is_r && !["f", "false", "no", "off"].contains(&&*eval.to_lowercase());
        let is_plain =
            eval.starts_with("!expr") || ["t", "true", "yes", "on"].contains(&&*eval.to_lowercase());
        chunk.condition = (chunk.runs && !is_plain)
            .then(|| if eval.starts_with('[') { yaml_as_r(eval) } else { eval.to_owned() });
        (chunk.label, chunk.borrows) = (option("label").map(unquoted), option("ref.label").map(unquoted));
        Some((chunk, end + usize::from(self.lines.get(end).is_some_and(|line| closes(line)))))
    }

    /// A block as it is written.
    pub fn text(&self, block: &Block) -> String {
        let without_indent = |line: &&'a str| {
            line.strip_prefix(&block.indent).or(line.strip_prefix(block.indent.trim_end())).unwrap_or(line)
        };
        self.lines[block.lines.clone()].iter().map(without_indent).join("\n")
    }

    /// What a chunk runs, and the line of the document at which that starts, counted from 1.
    pub fn code(&self, chunk: &Block) -> (String, usize) {
        let labelled = |label: &str| {
            let own =
                self.blocks.iter().find(|own| own.is_code && own.label.as_deref() == Some(label.trim()));
            own.map(|own| self.text(own))
        };
        let own = chunk.borrows.as_deref().and_then(labelled).unwrap_or_else(|| self.text(chunk));
        let mut room = self.lines.len();
        let mut expanded = |line: &str| {
            let code = labelled(&REFERENCE.captures(line).filter(|_| room > 0)?[1])?;
            room = room.saturating_sub(code.lines().count() + 1);
            Some(code)
        };
        let code = own.split('\n').map(|line| expanded(line).unwrap_or_else(|| line.to_owned())).join("\n");
        match &chunk.condition {
            Some(condition) => (format!("{EVAL_IF}{condition}\n{code}"), chunk.lines.start),
            None => (code, chunk.lines.start + 1),
        }
    }

    /// The header's lines under a key, each as its indent, its key and its value.
    fn section(&self, name: &str) -> Vec<(usize, &'a str, &'a str)> {
        let entry = |line: &&'a str| {
            let (key, value) =
                line.split(" #").next()?.split_once(':').filter(|_| !line.trim().starts_with('#'))?;
            Some((key.len() - key.trim_start().len(), key.trim(), value.trim()))
        };
        let mut entries =
            self.lines[self.header.clone()].iter().filter_map(entry).skip_while(|own| own.1 != name);
        let outer = entries.next().map_or(0, |own| own.0);
        entries.take_while(|own| own.0 > outer).collect()
    }

    fn setting(&self, section: &str, key: &str) -> Option<String> {
        self.section(section).into_iter().find(|own| own.1 == key).map(|own| own.2.to_owned())
    }

    /// The statement that gives `params` the header's values, if it has any.
    pub fn parameters(&self) -> Option<String> {
        let entries = self.section("params");
        let indent = entries.first()?.0;
        let parameter = |own: &[(usize, &str, &str)]| {
            let value = own.iter().find(|inner| inner.0 > indent && inner.1 == "value").unwrap_or(&own[0]).2;
            format!("`{}` = {}", own[0].1, yaml_as_r(value))
        };
        Some(format!(
            "params <- list({})",
            entries.chunk_by(|_, next| next.0 > indent).map(parameter).join(", ")
        ))
    }
}

fn header(lines: &[&str]) -> Range<usize> {
    let start =
        lines.iter().position(|line| !line.trim().is_empty()).filter(|at| lines[*at].trim_end() == "---");
    let end = |start: usize| {
        let rest = lines[start + 1..].iter().take_while(|line| !CHUNK.is_match(line));
        Some(start..start + 2 + rest.into_iter().position(|line| ["---", "..."].contains(&line.trim_end()))?)
    };
    start.and_then(end).unwrap_or_default()
}

/// A header's options by name. The first may be a label with no name.
fn options(header: &str) -> Vec<(String, String)> {
    let (mut depth, mut quote) = (0_i32, None);
    let is_separator = |c: char| {
        match (quote, c) {
            (Some(open), _) => quote = (c != open).then_some(open),
            (_, '"' | '\'') => quote = Some(c),
            _ => depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c)),
        }
        c == ',' && depth == 0 && quote.is_none()
    };
    let pieces = header.split(is_separator).map(str::trim).filter(|piece| !piece.is_empty());
    let option = |piece: &str| {
        let (name, value) = piece.split_once('=').unwrap_or(("label", piece));
        // People leave out the comma after a label.
        let (label, name) =
            name.trim().rsplit_once(' ').map_or((None, name), |(label, name)| (Some(label), name));
        let all = label.map(|label| ("label", label)).into_iter().chain([(name, value)]);
        all.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).collect_vec()
    };
    pieces.flat_map(option).collect()
}

fn yaml_as_r(value: &str) -> String {
    let items = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match (value.to_lowercase().as_str(), value.split_once(' ')) {
        (_, Some(("!r" | "!expr", code))) => code.to_owned(),
        _ if let Some(items) = items.filter(|items| !items.contains('[')) => {
            format!(
                "c({})",
                items.split(',').map(str::trim).filter(|own| !own.is_empty()).map(yaml_as_r).join(", ")
            )
        }
        ("true" | "yes", _) => "TRUE".to_owned(),
        ("false" | "no", _) => "FALSE".to_owned(),
        ("" | "null" | "~", _) => "NULL".to_owned(),
        _ if value.starts_with(['"', '\'']) || value.parse::<f64>().is_ok_and(f64::is_finite) => {
            value.to_owned()
        }
        _ => serde_json::Value::from(value).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn running(text: &str) -> Vec<String> {
        let document = Document::read(text);
        document.blocks.iter().filter(|block| block.runs).map(|chunk| document.code(chunk).0).collect()
    }

    #[test]
    fn only_the_chunks_that_knitr_would_run_do() {
        for (header, first_line, runs) in [
            ("{r}", "", true),
            ("{R a-label, echo=FALSE, fig.cap='a, eval=FALSE'}", "", true),
            ("{r, eval = F}", "", false),
            ("{r label eval=FALSE}", "", false),
            ("{r}", "#| eval: false # later\n", false),
            ("{r}", "#| echo=TRUE, eval=FALSE\n", false),
            ("{r, engine='bash'}", "", false),
            ("{python}", "", false),
            ("{{r}}", "", false),
            ("r", "", false),
        ] {
            let text = format!("Prose.\n```{header}\n{first_line}x <- 1\n```\nMore.");
            assert_eq!(running(&text).len(), usize::from(runs), "{text}");
        }
    }

    #[test]
    fn a_default_holds_until_a_chunk_says_otherwise() {
        let chunks = "```{r}\na\n```\n```{r eval=TRUE}\nb\n```";
        assert_eq!(running(&format!("---\nexecute:\n  eval: false\n---\n{chunks}")), ["b"]);
        let setup = "knitr::opts_chunk$set(fig.dim = c(1, 2),\n  eval = FALSE)";
        assert_eq!(running(&format!("```{{r}}\n{setup}\n```\n{chunks}")), [setup, "b"]);
        assert_eq!(running(&format!("```{{r}}\n# opts_chunk$set(eval = FALSE)\n```\n{chunks}")).len(), 3);
    }

    #[test]
    fn chunks_may_be_indented_unclosed_borrowed_or_conditional() {
        let text = "1. Item\n   ```{r a}\n   x\n\n   ```\n```{r}\ny\n```{r, ref.label='a'}\n```\n```{r eval=n > 1}\n<<a>>";
        assert_eq!(running(text), ["x\n", "y", "x\n", "#| eval: !expr n > 1\nx\n"]);
    }

    #[test]
    fn parameters_come_from_the_header() {
        let text =
            "---\nparams:\n  n: 3\n  file:\n    label: Data\n    value: a.csv\n  ks: [1, no]\noutput: x\n---";
        let expected = r#"params <- list(`n` = 3, `file` = "a.csv", `ks` = c(1, FALSE))"#;
        assert_eq!(Document::read(text).parameters().unwrap(), expected);
    }

    proptest::proptest! {
        #[test]
        fn blocks_never_overlap(text in r"((```|```\{r a\}|> ```\{r\}|:::|::: \{#a\}|::: x|---|params:|  a: 1|<<a>>|\PC)\n?){0,20}") {
            let document = Document::read(&text);
            let ends = document.blocks.iter().flat_map(|block| [block.lines.start, block.lines.end]);
            proptest::prop_assert!(ends.chain([document.lines.len()]).is_sorted());
            let _ = (running(&text), document.parameters());
        }
    }
}
