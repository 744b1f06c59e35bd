//! Names each corner's lights by their place in level 1's cycle, and measures them.

use lumirig_solver::luminations::{Colour, Corner, Level, Light};

use super::regression::{Fit, Means, fit};
use super::{Sample, Stop, Unlearnable, quantile, rounded};
use crate::eye::one_count;
use crate::profile::SAFE_SEPARATION;
use crate::{CornerColours, CornerLight, Eye, Likelihood, Rgb, ToyProfile, counts_per_ms};

/// The right place in the cycle must be so much likelier than any other, as a logarithm.
const LEAD: f64 = 12.0;
/// A stop that is further than this from the fit, in standard deviations, shows another light.
const WORST: f64 = 7.0;
/// An LED that gives fewer counts than this is lost in the converter's noise.
const LEAST_COUNTS: u32 = 12;
/// A dark toy that gives more counts a millisecond than this, at a gain of 1, is lit by something
/// else. It is about as much as an ordinary LED gives.
const FLOODING: f64 = 0.7;
/// Lights that are closer than this, in standard deviations, are confused too often to play by.
const LEAST_SEPARATION: f64 = 2.0;

/// How much a leak may vary between stops. Multiplexing that beats slowly with the samples makes it.
const RIPPLES: [f64; 2] = [0.08, 0.3];
/// How much a leak may vary between readings. Slow multiplexing makes it vary most.
const LEAK_SPREADS: [f64; 4] = [0.04, 0.1, 0.2, 0.35];

/// What a tour has shown.
#[derive(Clone, Debug)]
pub struct Learnt {
    /// By sensor.
    pub colours: [CornerColours; 4],
    /// By sensor, the corner that it faces.
    pub faces: [Corner; 4],
    /// What to blame if the toy proves hard to read, when an LED gives only just enough light.
    pub barely_lit: Option<Unlearnable>,
    /// By sensor, the steps that its corner needed to reach red after the opening tilt.
    start: [usize; 4],
}

impl Learnt {
    /// Whether so little stray light reaches the sensors that a longer tour would teach no more.
    pub fn is_plain(&self) -> bool {
        self.colours.iter().filter_map(|it| it.light).all(|light| {
            let dimmest = light.brightness.into_iter().fold(f64::MAX, f64::min);
            light.leak.as_flattened().iter().all(|it| it.abs() < 0.05)
                && light.room.iter().all(|it| it.iter().sum::<f64>() < 0.4 * dimmest)
        })
    }

    /// By sensor, the steps from red once each corner has been raised so often.
    pub fn steps(&self, raised: [usize; 4]) -> [u8; 4] {
        std::array::from_fn(|it| steps(self.start[it], raised[self.faces[it].index()]) as u8)
    }

    /// By sensor, the lights once each corner has been raised so often.
    pub fn lights(&self, raised: [usize; 4]) -> [Light; 4] {
        self.steps(raised).map(|steps| Level::ONE.cycle()[usize::from(steps)])
    }
}

fn steps(start: usize, raised: usize) -> usize {
    let length = Level::ONE.cycle().len();
    (start + length - raised % length) % length
}

/// `dark` is what the sensors saw before the opening tilt, with corner 1 up.
pub fn colours(dark: &[Sample], stops: &[Stop]) -> Result<Learnt, Unlearnable> {
    let dark = means(dark)?;
    let all: Vec<_> = stops
        .iter()
        .map(|stop| Ok((stop.raised, means(&stop.samples)?)))
        .collect::<Result<_, _>>()?;
    // In counts: the most that any sensor has seen beyond the dark toy.
    let most = |sensor: usize| {
        let excess = |(_, it): &(_, Means)| {
            (it.light[sensor] - dark.light[sensor]).sum() / it.one_count[sensor]
        };
        all.iter().map(excess).fold(0.0, f64::max)
    };
    let too_dim = |corner: Corner, colour, counts| {
        flooding(dark, corner).unwrap_or(Unlearnable::TooDim {
            corner,
            colour,
            counts,
            least: LEAST_COUNTS,
        })
    };
    let fits = Corner::ALL.map(|sensor| {
        let mut corners = [sensor].into_iter().chain(sensor.others());
        let at = |corner| {
            RIPPLES
                .into_iter()
                .find_map(|ripple| place(sensor.index(), corner, (dark, &all), ripple))
        };
        corners.find_map(|corner| Some((corner, at(corner)?)))
    });
    let [Some(a), Some(b), Some(c), Some(d)] = fits else {
        let corner =
            Corner::ALL.into_iter().find(|it| fits[it.index()].is_none()).unwrap_or(Corner::ONE);
        let is_dark = fits.iter().all(Option::is_none) && !has_changed(dark, &all);
        let counts = most(corner.index());
        return Err(match () {
            () if is_dark => why_unlit(dark),
            () if counts < f64::from(LEAST_COUNTS) => too_dim(corner, Colour::Green, counts),
            () => Unlearnable::NotLevelOne(corner),
        });
    };
    let found = [a, b, c, d];
    let mut learnt = Learnt {
        colours: found.map(|(_, (_, fit))| described(&fit)),
        faces: found.map(|(corner, _)| corner),
        barely_lit: None,
        start: found.map(|(_, (start, _))| start),
    };
    for (corner, (_, (_, fit))) in Corner::ALL.into_iter().zip(&found) {
        let finest =
            all.iter().map(|(_, it)| it.one_count[corner.index()]).fold(f64::MAX, f64::min);
        for colour in Colour::ALL {
            let counts = (fit.leds[colour.index()].sum() / finest).max(0.0);
            if counts < f64::from(LEAST_COUNTS) / 2.0 {
                return Err(too_dim(corner, colour, counts));
            } else if counts < f64::from(LEAST_COUNTS) {
                learnt.barely_lit = Some(too_dim(corner, colour, counts));
            }
        }
    }
    // A steady victory display fits the cycle, but the toy deals afresh after it.
    if stops.iter().any(|stop| learnt.steps(stop.raised) == [0; 4]) {
        return Err(Unlearnable::NotLevelOne(Corner::ONE));
    }
    check(&mut learnt, stops)?;
    Ok(learnt)
}

/// Why the toy has shown no light in any of these stops, if it has shown none.
pub fn unlit(dark: &[Sample], stops: &[Stop]) -> Option<Unlearnable> {
    let all = stops.iter().map(|stop| Some((stop.raised, means(&stop.samples).ok()?)));
    let (dark, all) = (means(dark).ok()?, all.collect::<Option<Vec<_>>>()?);
    (!has_changed(dark, &all)).then(|| why_unlit(dark))
}

/// A toy that works cannot be seen to change in a room that floods every sensor.
fn why_unlit(dark: Means) -> Unlearnable {
    let is_flooded = Corner::ALL.into_iter().all(|it| flooding(dark, it).is_some());
    if is_flooded { Unlearnable::Room(Corner::ONE) } else { Unlearnable::Dark }
}

/// The other light that keeps a sensor's gain down, and so makes any LED seem dim.
fn flooding(dark: Means, corner: Corner) -> Option<Unlearnable> {
    let own = dark.light[corner.index()].sum();
    let least = dark.light.iter().map(|it| it.sum()).fold(own, f64::min);
    let cause = if own > 4.0 * least { Unlearnable::Flooded } else { Unlearnable::Room };
    (own > FLOODING).then(|| cause(corner))
}

/// Whether any sensor's light differs from that of the dark toy by more than the room's can.
fn has_changed(dark: Means, all: &[([usize; 4], Means)]) -> bool {
    let pairs = all.iter().flat_map(|(_, one)| {
        all.iter().map(|it| &it.1).chain([&dark]).map(move |other| (one, other))
    });
    let room = dark.light.iter().map(|it| it.sum()).fold(0.0, f64::max);
    pairs.into_iter().any(|(one, other)| {
        (0..4).any(|it| {
            // The room's light can treble as the cradle turns, and under corner 1 the spin is free.
            let is_turned = one.up != other.up || (one.up == 0 && it != 0);
            let allowed = if is_turned { 2.5 * room } else { 0.15 * one.light[it].sum() };
            (one.light[it] - other.light[it]).sum()
                > allowed + 1.5 * one.one_count[it].max(other.one_count[it])
        })
    })
}

fn means(samples: &[Sample]) -> Result<Means, Unlearnable> {
    let mut means = Means {
        up: samples.last().map_or(0, |it| it.0.up.index()),
        light: [Rgb::zeros(); 4],
        one_count: [0.0; 4],
    };
    for sensor in Corner::ALL {
        let readings = || samples.iter().filter_map(|(_, readings)| readings[sensor.index()].ok());
        let usable = || readings().filter(|it| !it.is_saturated());
        let count = usable().count() as f64;
        if 2.0 * count <= readings().count() as f64 {
            return Err(Unlearnable::Saturated(sensor));
        }
        means.light[sensor.index()] = usable().map(|it| counts_per_ms(&it)).sum::<Rgb>() / count;
        means.one_count[sensor.index()] = usable().map(|it| one_count(&it)).sum::<f64>() / count;
    }
    Ok(means)
}

/// Where in the cycle a corner began, if just one place explains a sensor's readings.
fn place(
    sensor: usize,
    corner: Corner,
    (dark, all): (Means, &[([usize; 4], Means)]),
    ripple: f64,
) -> Option<(usize, Fit)> {
    let cycle = Level::ONE.cycle();
    let tried = (0..cycle.len()).filter_map(|start| {
        let lit =
            all.iter().map(|&(raised, means)| (means, cycle[steps(start, raised[corner.index()])]));
        Some((
            start,
            fit(sensor, &Vec::from_iter([(dark, Light::Off)].into_iter().chain(lit)), ripple)?,
        ))
    });
    let mut tried: Vec<_> = tried.collect();
    tried.sort_by(|a, b| a.1.misfit.total_cmp(&b.1.misfit));
    let &[best, next, ..] = &tried[..] else { return None };
    (next.1.misfit > best.1.misfit + LEAD && best.1.worst < WORST).then_some(best)
}

fn described(fit: &Fit) -> CornerColours {
    let leds = fit.leds.map(|led| led.map(|channel| channel.max(1e-9)));
    let [red, yellow, green] =
        leds.map(|led| (led / led.sum()).map(|share| rounded(share, 3)).into());
    let triples = |all: [Rgb; 4]| all.map(|triple| triple.map(|it| rounded(it, 4)).into());
    let light = CornerLight {
        brightness: leds.map(|led| rounded(led.sum(), 4).max(1e-4)),
        leak: triples(fit.leak),
        leak_spread: 0.0,
        room: triples(fit.room),
        separation: 0.0,
    };
    CornerColours { red, yellow, green, light: Some(light) }
}

/// Reads the tour again with what was learnt, to find how much the leaks vary, and how well the
/// lights are told apart.
fn check(learnt: &mut Learnt, stops: &[Stop]) -> Result<(), Unlearnable> {
    let mut verdicts = Vec::new();
    for leak_spread in LEAK_SPREADS {
        learnt
            .colours
            .iter_mut()
            .filter_map(|it| it.light.as_mut())
            .for_each(|it| it.leak_spread = leak_spread);
        verdicts = read_again(learnt, stops);
        let is_misread = |(_, light, it): &&(Corner, Light, Likelihood)| {
            it.doubt.is_some() || misfit(it, *light) > 3.0
        };
        if verdicts.iter().filter(is_misread).count() * 400 < verdicts.len() {
            break;
        }
    }
    for corner in Corner::ALL {
        let (separation, lights) = closest(&verdicts, corner);
        if separation < LEAST_SEPARATION {
            let alike = Unlearnable::Alike { corner, lights, separation, least: LEAST_SEPARATION };
            return Err(stray_light(&learnt.colours, corner).unwrap_or(alike));
        }
        if let Some(light) = &mut learnt.colours[corner.index()].light {
            light.separation = rounded(separation, 1);
        }
    }
    Ok(())
}

/// Each reading of a light that is steady or off, with what it should show.
fn read_again(learnt: &Learnt, stops: &[Stop]) -> Vec<(Corner, Light, Likelihood)> {
    let mut eye = Eye::new(&ToyProfile { colours: Some(learnt.colours), ..ToyProfile::default() });
    let mut verdicts = Vec::new();
    for stop in stops {
        let lights = learnt.lights(stop.raised);
        for (attitude, readings) in &stop.samples {
            let seen = Corner::ALL.into_iter().zip(lights).zip(eye.see(readings, attitude));
            let usable = seen.filter(|((corner, light), _)| {
                !matches!(light, Light::Flashing(_))
                    && readings[corner.index()].is_ok_and(|it| !it.is_saturated())
            });
            verdicts
                .extend(usable.map(|((corner, light), likelihood)| (corner, light, likelihood)));
        }
    }
    verdicts
}

fn misfit(likelihood: &Likelihood, light: Light) -> f64 {
    light.colour().map_or(likelihood.dark, |colour| likelihood.fully[colour.index()]).into()
}

/// The two lights of a corner that are most alike, and how far apart they typically are.
fn closest(verdicts: &[(Corner, Light, Likelihood)], corner: Corner) -> (f64, [Light; 2]) {
    let lights = &Light::ALL[..4];
    let apart = |shown: Light, rival: Light| {
        let readings = verdicts.iter().filter(|it| (it.0, it.1) == (corner, shown));
        let leads = readings
            .map(|(_, _, it)| (2.0 * (misfit(it, rival) - misfit(it, shown))).max(0.0).sqrt());
        quantile(leads, 0.6).unwrap_or(0.0)
    };
    let pairs = (0..4).flat_map(|one| (0..one).map(move |other| [lights[other], lights[one]]));
    let all = pairs.map(|[one, other]| (apart(one, other).max(apart(other, one)), [one, other]));
    all.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, [Light::Off; 2]))
}

/// What is most likely to make a toy that has been learnt hard to read, if anything is.
pub fn weakness(colours: &[CornerColours; 4]) -> Option<Unlearnable> {
    let separation =
        |corner: &Corner| colours[corner.index()].light.map_or(f64::MAX, |it| it.separation);
    let corner = Corner::ALL.into_iter().min_by(|a, b| separation(a).total_cmp(&separation(b)))?;
    let [red, yellow, green] = Colour::ALL.map(Light::Steady);
    let own = colours[corner.index()];
    let is_reddish = (own.yellow[1] - own.red[1]).abs() < (own.yellow[1] - own.green[1]).abs();
    let (lights, separation) =
        (if is_reddish { [red, yellow] } else { [yellow, green] }, separation(&corner));
    let alike = Unlearnable::Alike { corner, lights, separation, least: SAFE_SEPARATION };
    (separation < SAFE_SEPARATION).then(|| stray_light(colours, corner).unwrap_or(alike))
}

/// The stray light that matters most at a corner, if any does.
pub fn stray_light(colours: &[CornerColours; 4], corner: Corner) -> Option<Unlearnable> {
    let own = colours[corner.index()].light?;
    let dimmest = own.brightness.into_iter().fold(f64::MAX, f64::min);
    let room = own.room.iter().map(|it| it.iter().sum::<f64>().abs()).fold(0.0, f64::max);
    let leaks = corner.others().filter_map(|other| {
        let brightest = colours[other.index()].light?.brightness.into_iter().fold(0.0, f64::max);
        Some(
            brightest * (own.leak[other.index()][0].abs() - 0.015).max(0.0) * 3.0 * own.leak_spread,
        )
    });
    let leak: f64 = leaks.sum();
    (room.max(leak) > 0.4 * dimmest).then_some(if room > leak {
        Unlearnable::Room(corner)
    } else {
        Unlearnable::Leak(corner)
    })
}
