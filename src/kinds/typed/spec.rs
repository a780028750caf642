//! What a spec says of a typed part.

use crate::kinds::kind::{PartSource, is_set, keys};
use crate::spec::Expr;
use crate::spec::read::{At, Text, draws};

keys! {
    /// The keys of the typed kinds.
    pub struct TypedKeys {
        /// Other formulas for the answer. What they give from rightly rounded earlier answers is right too.
        pub routes: Vec<Text>,
        /// number, list: a rate or share, between 0 and 1.
        pub share: Option<At<bool>>,
        /// A formula that names this part: later parts carry from a wrong answer only if it holds.
        pub possible: Option<Text>,
        /// Figures to draw from a wrong answer, in HTML reports.
        pub figures: Option<At<Vec<String>>>,
        /// list: the order of the items is free.
        pub any_order: Option<At<bool>>,
        /// list: each item is a group, whose members may come in any order.
        pub groups: Option<At<bool>>,
        /// choice: a list of texts, or a formula that gives one.
        #[schemars(with = "Option<serde_json::Value>")]
        pub options: Option<At<toml::Value>>,
        /// grouping: a formula for what is grouped, so that the groups themselves can be typed.
        pub items: Option<Text>,
        /// grouping: a formula for the number of clusters, when their order matters.
        pub numbered: Option<Text>,
    }
}

pub struct Typed {
    pub form: Form,
    /// Other formulas for the answer. They are tried on right earlier answers only, as the student rounded them.
    pub routes: Vec<Expr>,
    /// A rate or share, which lies between 0 and 1.
    pub share: bool,
    /// Later parts carry from a wrong answer only when this holds of it.
    pub possible: Option<Expr>,
    /// Figures drawn from a wrong answer.
    pub figures: Vec<String>,
}

pub enum Form {
    /// A number or a list, whichever the answer is.
    Number,
    List {
        any_order: bool,
        /// Each item is a list whose own order is free.
        groups: bool,
    },
    Choice {
        options: Expr,
    },
    /// A label for each item. With `numbered` clusters the labels name them; else any names do.
    Grouping {
        items: Expr,
        numbered: Option<Expr>,
    },
}

impl Typed {
    pub(super) fn read(source: &PartSource<'_>, keys: &TypedKeys) -> Self {
        let (reader, names) = (source.around.reader, source.around.names);
        let (form, own_keys): (Option<Form>, &[&str]) = match source.name {
            "list" => (
                Some(Form::List { any_order: is_set(&keys.any_order), groups: is_set(&keys.groups) }),
                &["routes", "share", "any_order", "groups"],
            ),
            "choice" => {
                let options = reader.required(&keys.options, "options", &source.at).and_then(|options| {
                    reader.formula_at(&draws::source(reader, options)?, reader.at(options), &names.shown)
                });
                (options.map(|options| Form::Choice { options }), &["options"])
            }
            "grouping" => {
                let items = reader.formula(reader.required(&keys.items, "items", &source.at), &names.shown);
                let numbered = || reader.formula(keys.numbered.as_ref(), &names.shown);
                (items.map(|items| Form::Grouping { items, numbered: numbered() }), &["items", "numbered"])
            }
            _ => (None, &["routes", "share"]),
        };
        source.allow_only(&[own_keys, &["answer", "also", "possible", "figures", "mistake"]]);
        source.needed_to_judge(&source.keys.answer, "answer");
        let inputs = [&names.shown[..], &names.earlier].concat();
        Self {
            routes: keys.routes.iter().filter_map(|route| reader.formula(Some(route), &inputs)).collect(),
            form: form.unwrap_or(Form::Number),
            share: is_set(&keys.share),
            possible: reader.formula(keys.possible.as_ref(), &[&names.shown[..], &[source.id]].concat()),
            figures: keys.figures.as_deref().cloned().unwrap_or_default(),
        }
    }

    /// Whether the answer is one or more numbers that may be rounded, and not a choice or labels.
    pub fn is_measure(&self) -> bool {
        matches!(self.form, Form::Number | Form::List { .. })
    }
}
