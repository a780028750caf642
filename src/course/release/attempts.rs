//! The list of successful draws that replaces a variant's conditions, which would give answers and mistakes away.

use rayon::prelude::*;

use crate::spec::draws::{Attempts, SLOTS, Variant};
use crate::spec::instance::variant_drawer;
use crate::spec::{Exercise, Pack, Problem};
use crate::value::Dict;

/// A valid placeholder list, for a rehearsal whose copy is thrown away.
pub fn blank() -> Vec<u8> {
    Attempts::write(&[0; SLOTS])
}

/// The file that says, for every slot, which attempt met the conditions.
pub fn list(pack: &Pack, exercise: &Exercise, variant: &Variant) -> Result<Vec<u8>, Problem> {
    let none = Dict::new();
    let drawer = variant_drawer(pack, exercise, variant, &none);
    let attempts = (0..SLOTS).into_par_iter().map(|slot| drawer.draw(slot, 0).map(|(attempt, _)| attempt));
    Ok(Attempts::write(&attempts.collect::<Result<Vec<u16>, _>>()?))
}
