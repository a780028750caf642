//! Takes the criteria, and what is hidden, out of a rubric.

use toml::{Table, Value};

use crate::spec::{Pack, Part};

pub fn withhold(pack: &Pack, rubric: &mut Table, refuses_outputs: bool) {
    for (exercise, part) in pack.parts() {
        let is_kept = |key: &str| {
            if part.rule.hidden {
                matches!(key, "points" | "hidden")
            } else {
                key != "criteria" || pack.ships_solutions
            }
        };
        inner(rubric, &["exercise", &exercise.id, &part.id])
            .into_iter()
            .for_each(|rule| rule.retain(|key, _| is_kept(key)));
    }
    if !pack.ships_solutions {
        rubric.insert("released".to_owned(), true.into());
    }
    let visible = || pack.parts().map(|(_, part)| part).filter(|part| !part.rule.hidden);
    if let Some(credit) = inner(rubric, &["credit"]) {
        credit.retain(|id, _| visible().flat_map(Part::credit_keys).any(|key| key == id));
    }
    if let Some(lab) = inner(rubric, &["lab"]).filter(|_| refuses_outputs) {
        lab.remove("outputs");
    }
    rubric.retain(|_, value| value.as_table().is_none_or(|table| !table.is_empty()));
}

fn inner<'a>(table: &'a mut Table, path: &[&str]) -> Option<&'a mut Table> {
    path.iter().try_fold(table, |table, key| table.get_mut(*key).and_then(Value::as_table_mut))
}
