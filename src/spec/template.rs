//! Text with `{{ formula }}` holes.

use super::{Expr, Problem};
use crate::value::Dict;

#[derive(Debug, Default)]
pub struct Template {
    /// Each formula with the text before it.
    pub(super) holes: Vec<(String, Expr)>,
    pub(super) tail: String,
}

impl Template {
    pub fn render(&self, scopes: &[&Dict]) -> Result<String, Problem> {
        let mut text = String::new();
        for (before, formula) in &self.holes {
            text.push_str(before);
            text.push_str(&formula.eval(scopes)?.to_string());
        }
        text.push_str(&self.tail);
        Ok(text.trim().to_owned())
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        self.holes.iter().map(|(_, formula)| formula)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.formulas().flat_map(Expr::names)
    }

    /// The names of the figures it shows, each written `![](figure:NAME)`.
    pub fn figures(&self) -> impl Iterator<Item = &str> {
        let pieces = self.holes.iter().map(|(before, _)| before).chain([&self.tail]);
        pieces.flat_map(|piece| piece.split("](figure:").skip(1)).filter_map(|rest| rest.split(')').next())
    }
}

/// Splits text at its first hole into what precedes it, the formula and the rest. In a run of braces,
/// as LaTeX's `\frac{{{ a }}}{2}` has, the inner two are the hole's.
pub(super) fn split_hole(text: &str) -> Option<(&str, Option<(&str, &str)>)> {
    let first = text.find("{{")?;
    let inside = text[first..].trim_start_matches('{');
    Some((&text[..text.len() - inside.len() - 2], inside.split_once("}}")))
}
