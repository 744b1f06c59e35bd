//! What the four corners may be showing.

use std::fmt;

use lumirig_solver::luminations::{Colour, Corner, Light, Seen};

/// A light whose evidence costs this much is ruled out.
pub(crate) const RULED_OUT: u8 = 8;

/// Some of the seven lights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightSet(u8);

impl LightSet {
    /// The lights that `belongs` accepts.
    pub fn of(belongs: impl Fn(Light) -> bool) -> Self {
        Self(Light::ALL.into_iter().fold(0, |set, it| set | u8::from(belongs(it)) << it.index()))
    }

    /// Whether it holds this light.
    pub fn contains(self, light: Light) -> bool {
        self.0 & 1 << light.index() != 0
    }

    /// How many it holds.
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether it holds none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its lights.
    pub fn iter(self) -> impl Iterator<Item = Light> {
        Light::ALL.into_iter().filter(move |&light| self.contains(light))
    }
}

impl fmt::Display for LightSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|light| write!(f, "{}", light.letter()))
    }
}

/// What one corner may be showing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    /// By light, how much the readings speak against it: about the negative logarithm of its
    /// likelihood, up to what rules it out.
    pub costs: [u8; 7],
    /// How often it went on, off or to another colour, up to 3.
    pub changes: u8,
    /// How often it came on in another colour than before, up to 3.
    pub colour_changes: u8,
    /// Whether any reading has been green.
    pub was_green: bool,
    /// Whether it has been dark for longer than any flash or pause.
    pub is_out: bool,
    /// The rest counts from when the corner that is up came up, before the toy may have counted it.
    /// Whether it has been seen red, and with all its LEDs lit.
    pub was_red: bool,
    /// See `was_red`.
    pub was_all: bool,
    /// By colour, how many lit readings were surely of another colour, up to 3.
    pub lit_otherwise: [u8; 3],
}

impl Sighting {
    /// Several lights mean "not sure yet"; none, that it shows something that no game state does.
    pub fn possible(&self) -> LightSet {
        LightSet::of(|light| self.costs[light.index()] < RULED_OUT)
    }

    /// The light, once only one is possible.
    pub fn light(&self) -> Option<Light> {
        self.possible().iter().next().filter(|_| self.possible().len() == 1)
    }

    /// How likely the likeliest light is, from 0 to 1.
    pub fn confidence(&self) -> f64 {
        let likelihoods =
            || self.possible().iter().map(|it| (-f64::from(self.costs[it.index()])).exp());
        let best = likelihoods().fold(0.0, f64::max);
        if best > 0.0 { best * best / likelihoods().sum::<f64>() } else { 0.0 }
    }
}

/// What the toy has shown while one corner was up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    /// The corner that is up.
    pub up: Corner,
    /// By corner.
    pub corners: [Sighting; 4],
    /// Whether that corner has been upright for long enough that any sound toy has counted it.
    pub is_counted: bool,
    /// Whether the colours were named by moves whose effect the rules predict.
    pub has_learnt_colours: bool,
    /// Whether steady lights can be this toy's victory display.
    pub may_win_steadily: bool,
    /// Whether its colours were found to be so far apart that one is never taken for another.
    pub has_distinct_colours: bool,
}

impl Look {
    /// A look at which nothing has been seen yet.
    pub fn blank(up: Corner) -> Self {
        let corners = [Sighting::default(); 4];
        Self {
            up,
            corners,
            is_counted: false,
            has_learnt_colours: false,
            may_win_steadily: false,
            has_distinct_colours: false,
        }
    }

    /// What a person has read from the toy. They tell its colours apart, and know a win.
    pub fn reported(Seen { up, lights }: Seen) -> Self {
        let corners = lights.map(|seen| Sighting {
            costs: Light::ALL.map(|light| if light == seen { 0 } else { RULED_OUT }),
            was_red: seen.colour() == Some(Colour::Red),
            ..Sighting::default()
        });
        Self {
            up,
            corners,
            is_counted: true,
            has_learnt_colours: true,
            may_win_steadily: true,
            has_distinct_colours: true,
        }
    }

    /// How much the readings speak against these lights, unless they rule them out.
    pub fn cost(&self, lights: [Light; 4]) -> Option<u8> {
        let costs: [u8; 4] = std::array::from_fn(|at| self.corners[at].costs[lights[at].index()]);
        costs.iter().all(|&cost| cost < RULED_OUT).then(|| costs.iter().sum())
    }

    /// Whether these lights fit.
    pub fn allows(&self, lights: [Light; 4]) -> bool {
        self.cost(lights).is_some()
    }

    /// Whether any light has been ruled out.
    pub fn has_evidence(&self) -> bool {
        self.corners.iter().any(|sighting| sighting.costs.contains(&RULED_OUT))
    }

    /// Whether looking for longer cannot narrow it.
    pub fn is_settled(&self) -> bool {
        self.corners.iter().all(|sighting| sighting.possible().len() <= 1)
    }

    /// The lights, once each is certain.
    pub fn seen(&self) -> Option<Seen> {
        let [a, b, c, d] = self.corners.map(|sighting| sighting.light());
        Some(Seen { up: self.up, lights: [a?, b?, c?, d?] })
    }

    /// Whether every corner is certainly off.
    pub fn is_dark(&self) -> bool {
        self.corners.iter().all(|sighting| sighting.light() == Some(Light::Off))
    }

    /// Whether all four corners flash in one colour, as a state and a victory display both can.
    pub fn flashes_alike(&self) -> bool {
        Colour::ALL.iter().any(|&colour| {
            self.corners.iter().all(|it| it.light() == Some(Light::Flashing(colour)))
        })
    }

    /// The same, for all that has been seen so far. A dim corner can leave its colour in doubt.
    pub fn may_flash_alike(&self) -> bool {
        Colour::ALL.into_iter().any(|colour| self.allows([Light::Flashing(colour); 4]))
    }

    /// Whether it could be of a victory display, for all that has been seen so far.
    pub fn may_be_a_display(&self) -> bool {
        let can_be = |sighting: &Sighting| {
            let possible = sighting.possible();
            possible.is_empty() || possible.iter().any(|it| matches!(it, Light::Flashing(_)))
        };
        self.corners.iter().all(can_be) || self.allows([Light::Steady(Colour::Red); 4])
    }

    /// Whether some corner shows something that none does in a game.
    pub fn has_an_odd_corner(&self) -> bool {
        self.corners.iter().any(|sighting| sighting.possible().is_empty())
    }

    /// Whether most corners show something that none does in a game. That alone is no win: toys
    /// also have shows at power-on, and lights that are misread can look like one.
    pub fn is_a_show(&self) -> bool {
        self.corners.iter().filter(|sighting| sighting.possible().is_empty()).count() >= 3
    }
}

/// Like `2xrgx`, with `?` for "not sure yet" and `*` for something that is none of the seven.
impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.up)?;
        self.corners.iter().try_for_each(|sighting| {
            let unknown = if sighting.possible().is_empty() { '*' } else { '?' };
            write!(f, "{}", sighting.light().map_or(unknown, Light::letter))
        })
    }
}
