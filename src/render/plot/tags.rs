//! Places each name beside its marker, on the side where it overlaps the least.

use maud::Markup;

use super::marks::{WIDTH, label, text_width};

/// Half the width of a point's marker, and of a center's cross.
const POINT: f64 = 7.0;
const CROSS: f64 = 9.5;
const ROW: f64 = 14.0;
const GAP: f64 = 3.0;
/// Where a name may go, best first, as steps across and down from its marker.
const SIDES: [[f64; 2]; 9] = [
    [0.0, -1.0],
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, 1.0],
    [0.8, -0.8],
    [-0.8, -0.8],
    [0.8, 0.8],
    [-0.8, 0.8],
    [0.0, -1.85],
];

#[derive(Clone, Copy)]
struct Area {
    middle: [f64; 2],
    /// Half the width and half the height.
    reach: [f64; 2],
}

impl Area {
    fn shared_with(&self, other: &Self) -> f64 {
        let along = |axis: usize| {
            let ends = |area: &Self| [-1.0, 1.0].map(|side| area.middle[axis] + side * area.reach[axis]);
            let ([a, b], [c, d]) = (ends(self), ends(other));
            (b.min(d) - a.max(c)).max(0.0)
        };
        along(0) * along(1)
    }
}

pub struct Tags {
    /// The plot, without its legend and its axes' labels.
    frame: Area,
    taken: Vec<Area>,
}

impl Tags {
    pub fn new(left: f64, [top, bottom]: [f64; 2], points: &[[f64; 2]], centers: &[[f64; 2]]) -> Self {
        let square = |reach: f64| move |middle: &[f64; 2]| Area { middle: *middle, reach: [reach; 2] };
        Self {
            frame: Area {
                middle: [left.midpoint(WIDTH), top.midpoint(bottom)],
                reach: [(WIDTH - left) / 2.0, (bottom - top) / 2.0],
            },
            taken: points.iter().map(square(POINT)).chain(centers.iter().map(square(CROSS))).collect(),
        }
    }

    pub fn of_point(&mut self, name: &str, place: [f64; 2]) -> Markup {
        self.tag(name, place, POINT, &SIDES)
    }

    /// A center's name never goes straight above it, where in a one-dimensional plot it would seem to name a point.
    pub fn of_center(&mut self, name: &str, place: [f64; 2]) -> Markup {
        self.tag(name, place, CROSS, &SIDES[1..SIDES.len() - 1])
    }

    fn tag(&mut self, name: &str, place: [f64; 2], marker: f64, sides: &[[f64; 2]]) -> Markup {
        let reach = [text_width(name) / 2.0 + 1.0, ROW / 2.0];
        let on = |side: &[f64; 2]| Area {
            middle: [0, 1].map(|axis| place[axis] + side[axis] * (marker + GAP + reach[axis])),
            reach,
        };
        // The overlap is cut to whole square pixels, so that round-off never overrides the order of `sides`.
        let hidden = |area: &Area| {
            let outside = area.shared_with(area) - area.shared_with(&self.frame);
            (outside + self.taken.iter().map(|other| area.shared_with(other)).sum::<f64>()) as u64
        };
        let best = sides.iter().map(on).min_by_key(hidden).unwrap_or(Area { middle: place, reach });
        self.taken.push(best);
        label(best.middle, "middle", name)
    }
}
