//! A typed answer read in the form that its part asks for.

use super::spec::Form;
use crate::compare::paired;
use crate::kinds::kind::Field;
use crate::spec::Problem;
use crate::submission::answers::matching::{NumberRule, exactly, flattened, renumbered, same};
use crate::submission::answers::spelling::{self, Commas};
use crate::text::{clip, count};
use crate::value::{Dict, Value};

/// A part's form, with one student's numbers filled in.
pub enum Asked {
    Number,
    List { any_order: bool, like: Option<Value> },
    Groups { any_order: bool },
    Choice(Vec<Value>),
    Grouping { items: Vec<Value>, numbered: Option<usize> },
}

pub enum Misread {
    /// Not a value of the kind asked for.
    Invalid(String),
    /// Readable, but in a shape that no right answer has.
    Misshapen(String),
}

impl Asked {
    pub fn new(form: &Form, shown: &Dict, reference: Option<&Value>) -> Result<Self, Problem> {
        let list = |formula: &crate::spec::Expr| match formula.eval(&[shown])? {
            Value::List(items) => Ok(items.to_vec()),
            other => Err(formula.failure(format!("this gives {other}; make it give a list"))),
        };
        let like = reference.map(flattened);
        Ok(match form {
            Form::Number if like.as_ref().is_none_or(|like| like.as_list().is_none()) => Self::Number,
            Form::Number => Self::List { any_order: false, like },
            Form::List { any_order, groups: true } => Self::Groups { any_order: *any_order },
            Form::List { any_order, .. } => Self::List { any_order: *any_order, like },
            Form::Choice { options } => Self::Choice(list(options)?),
            Form::Grouping { items, numbered } => Self::Grouping {
                items: list(items)?,
                numbered: match numbered {
                    Some(formula) => formula.eval(&[shown])?.as_f64().map(|clusters| clusters as usize),
                    None => None,
                },
            },
        })
    }

    /// Each value that the text may mean, the likeliest first.
    pub fn read(&self, text: &str) -> Result<Vec<Value>, Misread> {
        match self {
            Self::Number => Ok(vec![spelling::number(text).map_err(Misread::Invalid)?]),
            Self::List { like, .. } => list(text, like.as_ref()).map(|list| vec![list]),
            Self::Groups { .. } => groups(text).map(|groups| vec![groups]),
            Self::Choice(options) => choice(text, options).map(|option| vec![option]),
            Self::Grouping { items, numbered } => grouping(text, items, *numbered),
        }
    }

    pub fn field(self) -> Field {
        let label = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let options =
            if let Self::Choice(options) = &self { Some(options.iter().map(label).collect()) } else { None };
        let reading = Box::new(move |text: &str| match self.read(text) {
            Err(Misread::Invalid(why)) => Err(why),
            // That the shape is wrong is a verdict, which waits for a check.
            Ok(values) if !matches!(self, Self::Grouping { .. }) => {
                Ok(values.iter().take(1).map(label).collect())
            }
            _ => spelling::list_of(text, Commas::Separate, true).map(|list| label(&list)),
        });
        match options {
            Some(options) => Field::Choice(options, reading),
            None => Field::Line(reading),
        }
    }

    /// The list that the text holds, if a list is asked for.
    pub fn read_in_any_shape(&self, text: &str) -> Option<Value> {
        list(text, None).ok().filter(|_| matches!(self, Self::List { .. }))
    }

    /// Whether a value that was read is the reference, given the rule for one pair of numbers.
    pub fn matches(&self, typed: &Value, reference: &Value, numbers: &NumberRule<'_>) -> bool {
        match (self, typed.as_list(), reference.as_list()) {
            (Self::List { any_order: true, .. }, Some(typed), Some(_)) => {
                let reference = flattened(reference);
                paired(typed, reference.as_list().unwrap_or_default(), |a, b| same(a, b, numbers))
            }
            (Self::Groups { any_order }, Some(typed), Some(reference)) => {
                let same_members = |a: &Value, b: &Value| {
                    a.as_list()
                        .zip(b.as_list())
                        .is_some_and(|(a, b)| paired(a, b, |a, b| same(a, b, numbers)))
                };
                paired(typed, reference, same_members)
                    && (*any_order || typed.iter().zip(reference).all(|(a, b)| same_members(a, b)))
            }
            (Self::Grouping { numbered: None, .. }, _, Some(reference)) => {
                same(typed, &renumbered(reference), &exactly)
            }
            (Self::Grouping { .. } | Self::Choice(_), ..) => same(typed, reference, &exactly),
            _ => same(typed, &flattened(reference), numbers),
        }
    }
}

fn list(text: &str, like: Option<&Value>) -> Result<Value, Misread> {
    // Where the items are texts, `3 days` is one of them and not a number with its unit.
    let has_texts = like.is_some_and(|like| like.leaves().iter().any(|leaf| leaf.as_str().is_some()));
    let read = |commas| spelling::list_of(text, commas, has_texts).map(|list| flattened(&list));
    let separated = read(Commas::Separate).map_err(Misread::Invalid)?;
    let Some(like) = like else { return Ok(separated) };
    let wanted = like.leaves();
    if wanted.iter().all(|leaf| matches!(leaf, Value::Int(_) | Value::Float(_)))
        && let Some(word) = separated.leaves().iter().find_map(|leaf| leaf.as_str())
    {
        return Err(Misread::Invalid(crate::text::number::Unreadable::NotANumber.explain(word)));
    }
    // The shape asked for settles what the commas mean, and whether outer brackets were left out.
    let readings =
        [Some(separated.clone()), read(Commas::MarkDecimals).ok(), Some(vec![separated.clone()].into())];
    readings.into_iter().flatten().find(|reading| same_shape(reading, like)).ok_or_else(|| {
        let is_nested =
            |list: &Value| list.as_list().into_iter().flatten().any(|item| item.as_list().is_some());
        let given = count(separated.leaves().len(), "value");
        match (is_nested(like), is_nested(&separated)) {
            _ if wanted.len() > 1
                && wanted.iter().all(|leaf| leaf.as_str().is_some())
                && !text.contains(',')
                && !is_one_name(&separated, &wanted) =>
            {
                Misread::Invalid("put a comma between the items, and nothing else".to_owned())
            }
            (true, false) => Misread::Misshapen("This asks for lists inside a list.".to_owned()),
            (false, true) => {
                Misread::Misshapen("This asks for one list, with no lists inside it.".to_owned())
            }
            _ => Misread::Misshapen(format!("The list has the wrong length: yours holds {given}.")),
        }
    })
}

/// Whether a list holds a single name, and not several items that were run together, as in `PQR`.
fn is_one_name(list: &Value, wanted: &[&Value]) -> bool {
    let Some([Value::Str(name)]) = list.as_list() else { return false };
    let name = name.to_lowercase();
    let inside =
        wanted.iter().filter_map(|item| item.as_str()).filter(|item| name.contains(&item.to_lowercase()));
    crate::text::is_name(&name) && inside.count() < 2
}

/// Groups may be of any size, so that a wrong grouping can still be named and carried from.
fn groups(text: &str) -> Result<Value, Misread> {
    let typed = spelling::list(text, Commas::Separate).map_err(Misread::Invalid)?;
    if typed.as_list().is_some_and(|groups| groups.iter().all(|group| group.as_list().is_some())) {
        return Ok(typed);
    }
    Err(Misread::Misshapen(
        "This asks for lists inside a list: put each group in its own brackets.".to_owned(),
    ))
}

fn same_shape(a: &Value, b: &Value) -> bool {
    match (a.as_list(), b.as_list()) {
        (Some(a), Some(b)) => paired(a, b, same_shape),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn choice(text: &str, options: &[Value]) -> Result<Value, Misread> {
    let tidied = spelling::tidied(text);
    let bare = tidied.trim_matches(|c: char| c.is_whitespace() || "[]().\"'".contains(c));
    let spellings = [Some(text.into()), spelling::number(text).ok(), Some(bare.into())];
    let is_named = |typed: &Value, option: &Value| same(typed, option, &exactly);
    let chosen =
        spellings.iter().flatten().find_map(|typed| options.iter().find(|option| is_named(typed, option)));
    chosen.cloned().ok_or_else(|| {
        let options: Vec<String> = options.iter().map(Value::to_string).collect();
        Misread::Invalid(format!(
            "`{}` is not one of the choices, which are {}",
            clip(text, 40),
            options.join(", ")
        ))
    })
}

fn grouping(text: &str, items: &[Value], numbered: Option<usize>) -> Result<Vec<Value>, Misread> {
    let typed = spelling::list(text, Commas::Separate).map_err(Misread::Invalid)?;
    let flat = flattened(&typed);
    let mut readings: Vec<Value> = Vec::new();
    // The groups themselves come first: `[[0], [2]]` is more likely two groups than two labels.
    let whole = [typed.clone()];
    let as_groups =
        [typed.as_list().unwrap_or_default(), &whole].into_iter().find_map(|groups| labels_of(groups, items));
    if let Some(labels) = as_groups {
        readings.extend(match numbered {
            Some(clusters) => numberings(&labels, clusters),
            None => vec![renumbered(Value::from(labels).as_list().unwrap_or_default())],
        });
    }
    let labels = flat.as_list().filter(|labels| labels.iter().all(|label| label.as_list().is_none()));
    match (labels.filter(|labels| labels.len() == items.len()), numbered) {
        (Some(labels), Some(clusters)) => readings.extend([0, 1].into_iter().filter_map(|first| {
            let number = |label: &Value| match label {
                Value::Int(number) => {
                    Some(number - first).filter(|number| (0..clusters as i64).contains(number))
                }
                _ => None,
            };
            labels.iter().map(number).collect::<Option<Value>>()
        })),
        (Some(labels), None) => readings.insert(0, renumbered(labels)),
        (None, _) => {}
    }
    if readings.is_empty() {
        let label = numbered.map_or("a label".to_owned(), |n| {
            format!("a cluster number (0 to {}, or 1 to {n})", n.max(1) - 1)
        });
        return Err(Misread::Misshapen(format!(
            "Give {label} for each of the {}, or give the groups as lists that hold each item once.",
            count(items.len(), "item")
        )));
    }
    Ok(readings)
}

/// Each item's position among the groups, if they hold every item exactly once.
fn labels_of(groups: &[Value], items: &[Value]) -> Option<Vec<usize>> {
    let mut labels = vec![None; items.len()];
    for (label, group) in groups.iter().enumerate() {
        for member in flattened(group).as_list()? {
            let is_member = |item: &Value| {
                same(member, item, &exactly) || item.as_list() == Some(std::slice::from_ref(member))
            };
            let open =
                items.iter().zip(&mut labels).find(|(item, label)| label.is_none() && is_member(item))?;
            *open.1 = Some(label);
        }
    }
    labels.into_iter().collect()
}

/// Groups carry no numbers, so they may mean any numbering; the order typed comes first.
fn numberings(labels: &[usize], clusters: usize) -> Vec<Value> {
    const MAX_CLUSTERS_TO_REORDER: usize = 6;
    if labels.iter().any(|label| *label >= clusters) {
        return Vec::new();
    }
    let orders = itertools::Itertools::permutations(0..clusters, clusters);
    let orders = orders.take(if clusters <= MAX_CLUSTERS_TO_REORDER { usize::MAX } else { 1 });
    orders.map(|order| labels.iter().map(|label| order[*label]).collect()).collect()
}
