//! Holds a student whose override was given for other work, if it would now cost them points.

use itertools::Itertools;

use super::Ledger;
use super::decisions::Ruling;
use super::results::AutoResult;
use crate::class::student::Doubt;
use crate::report::points::Points;
use crate::report::{PartReport, Status};
use crate::text::digest;

impl Ledger {
    /// Ties each new override to the student's present result, and doubts each older one that no longer fits it.
    pub fn review_overrides(&mut self) {
        let mut scores = (self.decisions.iter_mut().filter(|own| matches!(own.ruling, Ruling::Score { .. })))
            .filter_map(|own| Some((own.student.as_deref()?, &mut own.ruling)))
            .into_group_map();
        for student in self.class.iter_mut().flatten() {
            student.doubts.retain(|doubt| !doubt.is_about_override);
            let Some(rulings) = scores.remove(&*student.id) else { continue };
            let result: Option<AutoResult> = student.result.as_ref().and_then(|key| self.results.get(key));
            let report = result.and_then(|result| result.report).unwrap_or_default();
            for ruling in rulings {
                let Ruling::Score { exercise, part, score, replaces, .. } = ruling else { continue };
                let parts = report.parts().filter(|(own, _)| own.id == *exercise).map(|(_, own)| own);
                let parts = parts.filter(|own| part.is_empty() || own.id == *part).collect_vec();
                // A share, so that a change of points alone changes nothing.
                let share = |own: &PartReport| {
                    format!("{:.3}", own.score.unwrap_or_default().as_f64() / own.max_score.as_f64())
                };
                let facts = parts.iter().map(|own| (own.status, share(own), &own.answer, &own.basis));
                let now = digest(facts.map(|facts| serde_json::json!(facts).to_string()));
                let most = parts.iter().filter_map(|own| {
                    // A marker may give full points to these.
                    if matches!(own.status, Status::Pending | Status::Invalid) {
                        Some(own.max_score)
                    } else {
                        own.score
                    }
                });
                if *replaces.get_or_insert_with(|| now.clone()) != now && most.sum::<Points>() > *score {
                    let name = format!("{exercise}.{part}");
                    let cause = format!(
                        "{} has changed since you gave it {score}, and may now earn more; remove that override, or accept it",
                        name.trim_end_matches('.')
                    );
                    student.doubts.push(Doubt { is_about_override: true, ..Doubt::new(cause.into(), [now]) });
                }
            }
        }
    }
}
