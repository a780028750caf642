//! Recognises the same periods written in two ways, as `resample` and `to_period` write them. They never match.

use std::collections::HashMap;
use std::fmt;

use chrono::{Datelike, Months, NaiveDateTime, TimeDelta};
use itertools::Itertools;

use crate::value::{Column, Object, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Periods,
    /// The first days of months.
    Starts,
    /// The last days of months.
    Ends,
    Dates,
}

/// How the result and the answer each write their periods.
#[derive(Clone, Copy, Debug)]
pub struct Dating {
    got: Style,
    expected: Style,
}

/// A period's start and its exclusive end, or a date alone.
type Span = (NaiveDateTime, Option<NaiveDateTime>);

fn span(value: &Value) -> Option<Span> {
    match value.as_object()? {
        Object::Moment { time, .. } => Some((*time, None)),
        Object::Period([start, end]) => Some((span(start)?.0, Some(span(end)?.0))),
        _ => None,
    }
}

fn next_day(time: NaiveDateTime) -> NaiveDateTime {
    time.checked_add_signed(TimeDelta::days(1)).unwrap_or(time)
}

fn are_alike(a: Span, b: Span) -> bool {
    match (a.min(b), a.max(b)) {
        ((start, Some(end)), (time, None)) | ((time, None), (start, Some(end))) => {
            (start..end).contains(&time)
        }
        ((first, None), (last, None)) => [1, 3, 12]
            .iter()
            .any(|months| first.checked_add_months(Months::new(*months)) == Some(next_day(last))),
        _ => false,
    }
}

/// A column's style, and each of its periods once, in order of time.
fn read(column: &Column) -> Option<(Style, Vec<(Span, &Value)>)> {
    let cells = column.cells.iter().filter(|cell| **cell != Value::None);
    let mut spans: Vec<_> = cells.map(|cell| Some((span(cell)?, cell))).collect::<Option<_>>()?;
    spans.sort_by_key(|(span, _)| *span);
    spans.dedup_by_key(|(span, _)| *span);
    let style = match spans.first()?.0 {
        (_, Some(_)) => Style::Periods,
        _ if spans.iter().all(|((time, _), _)| time.day() == 1) => Style::Starts,
        _ if spans.iter().all(|((time, _), _)| next_day(*time).day() == 1) => Style::Ends,
        _ => Style::Dates,
    };
    Some((style, spans))
}

/// For a date and the period that it lies in, whichever is expected.
pub fn of_pair(got: &Value, expected: &Value) -> Option<Dating> {
    let (own, due) = (span(got)?, span(expected)?);
    let style = |span: Span| if span.1.is_some() { Style::Periods } else { Style::Dates };
    (style(own) != style(due) && are_alike(own, due))
        .then(|| Dating { got: style(own), expected: style(due) })
}

/// For two columns in different styles. If they have the same periods, also `got` in the other's style.
pub fn of_columns(got: &Column, expected: &Column) -> Option<(Dating, Option<Column>)> {
    let ((own_style, own), (due_style, due)) = (read(got)?, read(expected)?);
    let are_the_same = own.len() == due.len() && own.iter().zip(&due).all(|(a, b)| are_alike(a.0, b.0));
    let is_other_style = match (own_style, due_style) {
        (Style::Starts, Style::Ends) | (Style::Ends, Style::Starts) => are_the_same,
        (own, due) => (own == Style::Periods) != (due == Style::Periods),
    };
    let restyled = || {
        let partners: HashMap<Span, &Value> = own.iter().zip(&due).map(|(a, b)| (a.0, b.1)).collect();
        let cells = got.cells.iter().map(|cell| span(cell).map_or(cell, |span| partners[&span]).clone());
        Column::new(got.name.clone(), &cells.collect_vec())
    };
    is_other_style.then(|| (Dating { got: own_style, expected: due_style }, are_the_same.then(restyled)))
}

/// Ends a sentence that begins "You have".
impl fmt::Display for Dating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.got, self.expected) {
            (_, Style::Periods) => "dates where periods are expected. In pandas, `to_period` makes those.",
            (Style::Periods, Style::Starts) => "periods where the dates of their first days are expected.",
            (Style::Periods, Style::Ends) => "periods where the dates of their last days are expected.",
            (Style::Periods, _) => "periods where dates are expected, such as `resample` gives in pandas.",
            (_, Style::Starts) => "each period's last day where its first is expected.",
            _ => "each period's first day where its last is expected.",
        })
    }
}
