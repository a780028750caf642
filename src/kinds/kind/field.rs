//! How a part is answered in the student's page.

/// Says how a text would be read, or why it cannot be. It does not say whether it is right.
pub type Reading = Box<dyn Fn(&str) -> Result<String, String>>;

pub enum Field {
    Line(Reading),
    /// A line for each of these keys.
    Lines(Vec<String>, Reading),
    /// The reading gives one of the options.
    Choice(Vec<String>, Reading),
    Prose,
    Code,
}
