//! Decisions about a submission or a part: accepting, choosing a file, overriding and giving credit.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::Marking;
use super::mark::read_score;
use crate::class::ledger::decisions::{Decision, Ruling};
use crate::class::ledger::journal::Action;

use crate::class::outline::Outline;
use crate::class::run::handed_in;
use crate::class::{OVERRIDES, sheets};
use crate::reference::random::secret;
use crate::submission::files::Files;
use crate::submission::{archive, work};
use crate::text::digest;
use crate::text::extension;
use crate::text::notebook::is_notebook;

/// What one student handed in.
pub struct Submitted {
    pub files: Files,
    /// The names that work is graded under.
    wanted: Vec<String>,
}

impl Submitted {
    /// The names that this file could be graded as.
    pub fn names_for(&self, path: &str) -> Vec<String> {
        let kind = extension(path);
        let name = |wanted: &String| match wanted.rsplit_once('.') {
            Some((stem, _)) if crate::language::file_types::stands_in(&kind, &extension(wanted)) => {
                Some(format!("{stem}.{kind}"))
            }
            _ => (extension(wanted) == kind
                || (["txt", "md", ""].contains(&&*kind)
                    && !is_notebook(wanted)
                    && !wanted.contains(".json")))
            .then(|| wanted.clone()),
        };
        self.wanted.iter().filter(|_| archive::stem(path).is_none()).filter_map(name).collect()
    }
}

fn with_reason(reason: &str) -> Result<String> {
    ensure!(!reason.trim().is_empty(), "give a reason");
    Ok(reason.trim().to_owned())
}

impl Marking {
    pub fn submitted(&self, student: usize) -> Result<Submitted> {
        let files = handed_in(&self.course, &self.pack, &self.out, &self.class()[student].id)?;
        Ok(Submitted { files, wanted: work::wanted(&self.pack).into_iter().map(str::to_owned).collect() })
    }

    /// Records a decision, in place of the page's earlier one about the same thing.
    fn decide(
        &mut self,
        about: String,
        student: Option<usize>,
        reason: String,
        ruling: Ruling,
    ) -> Result<()> {
        let student = student.map(|at| self.class()[at].id.clone());
        let new = Decision { student, reason, ruling, row: 0, id: Some(secret(1)?) };
        let (withdrawn, others): (Vec<_>, Vec<_>) =
            self.decisions().iter().cloned().partition(|old| old.id.is_some() && old.is_about_the_same(&new));
        sheets::repeats(&new, &others).with_context(|| format!("this is decided in {OVERRIDES}"))?;
        self.record(Action { about, decided: vec![new], withdrawn, ..Action::default() })
    }

    /// `shown` has the fingerprints of the doubts that the page showed.
    pub fn accept(&mut self, student: usize, shown: &[String], reason: &str) -> Result<()> {
        let own = &self.class()[student];
        let covers =
            own.doubts.iter().filter(|doubt| shown.contains(&doubt.fingerprint)).map(|doubt| doubt.key(own));
        let reason = with_reason(reason).unwrap_or_else(|_| "in the marking page".to_owned());
        self.decide(
            "accepting a held submission".to_owned(),
            Some(student),
            reason,
            Ruling::Accept { covers: covers.collect() },
        )
    }

    /// It takes effect in the next run of `grade`.
    pub fn choose(&mut self, student: usize, path: &str, name: &str) -> Result<()> {
        let submitted = self.submitted(student)?;
        ensure!(submitted.names_for(path).iter().any(|own| own == name), "{path} cannot be graded as {name}");
        let digest = digest([submitted.files.read(path).map_err(|why| anyhow::anyhow!("{path} {why}"))?]);
        let ruling = Ruling::Choose { path: path.to_owned(), name: name.to_owned(), digest };
        self.decide(
            format!("grading {path} as {name}"),
            Some(student),
            format!("{path} is graded as {name}"),
            ruling,
        )
    }

    pub fn overrule(&mut self, student: usize, at: usize, score: &str, reason: &str) -> Result<()> {
        let outline = Outline::new(&self.pack);
        let (exercise, part) = outline.parts.get(at).context("there is no such part")?;
        let (score, reason, out_of) =
            (read_score(score, part.rule.points)?, with_reason(reason)?, part.rule.points);
        let about = format!("{score} for one student's {}", outline.name(at));

        let ruling = Ruling::Score {
            exercise: exercise.id.clone(),
            part: part.id.clone(),
            given: score,
            score,
            out_of,
            replaces: None,
        };
        self.decide(about, Some(student), reason, ruling)
    }

    pub fn give_credit(&mut self, at: usize, answer: &str, score: &str, comment: &str) -> Result<()> {
        let outline = Outline::new(&self.pack);
        let (exercise, part) = outline.parts.get(at).context("there is no such part")?;
        let (score, out_of) = (read_score(score, part.rule.points)?, part.rule.points);
        let ruling = Ruling::Credit {
            exercise: exercise.id.clone(),
            part: part.id.clone(),
            answer: answer.to_owned(),
            score,
            out_of,
        };
        let comment = with_reason(comment).context("students will see why they got it")?;
        self.decide(format!("{score} for a shared answer to {}", outline.name(at)), None, comment, ruling)
    }

    pub fn withdraw(&mut self, id: &str) -> Result<()> {
        let withdrawn =
            self.decisions().iter().filter(|own| own.id.as_deref() == Some(id)).cloned().collect_vec();
        ensure!(!withdrawn.is_empty(), "that has been taken back already");
        self.record(Action { about: "taking a decision back".to_owned(), withdrawn, ..Action::default() })
    }

    /// The ids of the decisions that choose a file. When these change, the class must be graded again.
    pub fn choices(&self) -> Vec<String> {
        choices(self.decisions())
    }
}

pub fn choices(decisions: &[Decision]) -> Vec<String> {
    decisions
        .iter()
        .filter(|own| matches!(own.ruling, Ruling::Choose { .. }))
        .filter_map(|own| own.id.clone())
        .collect()
}
