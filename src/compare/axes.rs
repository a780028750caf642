//! Arrays that differ only in axes of length 1, as scikit-learn's columns do from flat lists.

use super::{Comparison, Difference, Mismatch};
use crate::value::Value;

impl Comparison {
    /// For a result that does not match: the difference, if such axes are all that there is to it.
    pub fn only_axes(&self, got: &Value, expected: &Value) -> Option<Difference> {
        let [(own, own_shape), (due, due_shape)] = [got, expected].map(|value| {
            let array = as_array(value);
            (squeezed(&array), shape(&array))
        });
        (own_shape != due_shape && self.matches(&own, &due))
            .then(|| Mismatch::Axes { got: own_shape, expected: due_shape }.into())
    }
}

/// A series as the list of its values.
fn as_array(value: &Value) -> Value {
    value
        .as_table()
        .filter(|table| table.is_series)
        .map_or_else(|| value.clone(), |own| Value::List(own.items()))
}

fn shape(array: &Value) -> Vec<usize> {
    let levels = std::iter::successors(array.as_list(), |items| items.first()?.as_list());
    levels.map(<[Value]>::len).collect()
}

fn squeezed(array: &Value) -> Value {
    match array.as_list() {
        Some([only]) => squeezed(only),
        Some(items) => items.iter().map(squeezed).collect(),
        None => array.clone(),
    }
}
