//! Checks that every text and figure that a student may see can be rendered.

use crate::kinds::kind::Trial;
use crate::spec::instance::Instance;

impl Trial<'_> {
    pub(super) fn texts(&mut self) {
        let Instance { exercise, shown, answers, .. } = self.instance;
        let of_parts = exercise.parts.iter().flat_map(|part| {
            let feedback = part.mistakes.iter().map(|mistake| &mistake.feedback);
            let otherwise = part.conditions.iter().flat_map(|condition| &condition.otherwise);
            [&part.ask].into_iter().chain(&part.hint).chain(feedback).chain(otherwise)
        });
        for text in
            [&exercise.prompt].into_iter().chain(&exercise.hints).chain(&exercise.solution).chain(of_parts)
        {
            for formula in text.formulas() {
                self.keep_problem(formula.eval(&[answers, shown]));
            }
        }
        for figure in &exercise.figures {
            self.keep_problem(self.instance.figure(&figure.name, answers));
        }
    }
}
