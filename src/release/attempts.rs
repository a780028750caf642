//! Stands in for a variant's conditions, which would give answers and mistakes away.

use rayon::prelude::*;

use crate::instance::variant_drawer;
use crate::spec::draws::{Attempts, SLOTS, Variant};
use crate::spec::{Exercise, Pack, Problem};
use crate::value::Dict;

/// Makes the file of attempts.
pub type Lister = fn(&Pack, &Exercise, &Variant) -> Result<Vec<u8>, Problem>;

/// A file that loads and takes no time to make, for a copy that is thrown away.
pub fn blank(_: &Pack, _: &Exercise, _: &Variant) -> Result<Vec<u8>, Problem> {
    Ok(Attempts::write(&(0..SLOTS).map(|_| 0).collect::<Vec<u16>>()))
}

/// The file that says, for every slot, which attempt met the conditions.
pub fn list(pack: &Pack, exercise: &Exercise, variant: &Variant) -> Result<Vec<u8>, Problem> {
    let none = Dict::new();
    let drawer = variant_drawer(pack, exercise, variant, &none);
    let attempts = (0..SLOTS).into_par_iter().map(|slot| drawer.draw(slot, 0).map(|(attempt, _)| attempt));
    Ok(Attempts::write(&attempts.collect::<Result<Vec<u16>, _>>()?))
}
