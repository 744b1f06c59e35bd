//! Joins the eye to the watch: samples in, looks out. It also learns as it goes.

use lumirig_protocol::{Exposure, SAMPLE_PERIOD_US};
use lumirig_solver::luminations::Corner;

use crate::exposure::Exposer;
use crate::watch::{READING_US, Visit, Watch};
use crate::{Attitude, Doubt, Eye, Glimpse, Likelihood, Look, Readings, Rgb, ToyProfile};

/// The stage's acceleration and the toy's mounting shift a move's effect by up to this much.
const SHIFT_US: u64 = 45_000;
/// A corner that has stayed lit for so many readings since the first light may be steady. If it
/// were flashing, that light would show when its flash began, and not when the toy counted.
const STEADY_US: u64 = 720_000;

/// The first light of a toy that was dark, which shows how long it takes to count a move.
#[derive(Clone, Copy, Debug)]
struct FirstLight {
    /// When the reading began.
    began_us: u64,
    /// By corner, whether it has been lit ever since.
    still_lit: [bool; 4],
}

/// All that is seen of one toy.
#[derive(Clone, Debug)]
pub struct Sight {
    profile: ToyProfile,
    eye: Eye,
    exposer: Exposer,
    watch: Watch,
    /// The look so far.
    look: Look,
    /// The corner under which the toy is dark, until it is tilted.
    dark_under: Option<Corner>,
    /// When the last readings began in which it was seen to be dark.
    dark_us: u64,
    first_light: Option<FirstLight>,
}

impl Sight {
    /// Nothing has been seen yet.
    pub fn new(profile: ToyProfile) -> Self {
        Self {
            eye: Eye::new(&profile),
            exposer: Exposer::new(&profile),
            watch: Watch::new(),
            look: Look::blank(Corner::ONE),
            dark_under: None,
            dark_us: 0,
            first_light: None,
            profile,
        }
    }

    /// What is believed about the toy now.
    pub fn profile(&self) -> &ToyProfile {
        &self.profile
    }

    /// Believes something else from now on.
    pub fn set_profile(&mut self, profile: ToyProfile) {
        if profile.colours != self.profile.colours {
            self.eye = Eye::new(&profile);
        }
        if (profile.colours, profile.flash_period_ms)
            != (self.profile.colours, self.profile.flash_period_ms)
        {
            self.exposer = Exposer::new(&profile);
        }
        (self.profile, self.first_light) = (profile, None);
    }

    /// The exposure that each corner's sensor should have.
    pub fn exposures(&self) -> [Exposure; 4] {
        self.exposer.wanted()
    }

    /// Takes in one sample. Returns what each corner shows, with the time when its reading began,
    /// and the last look if the toy may have counted another corner.
    pub fn add(
        &mut self,
        attitude: &Attitude,
        readings: &Readings,
    ) -> ([(u64, Glimpse); 4], Option<Look>) {
        self.exposer.add(readings);
        let likelihoods = self.eye.see(readings, attitude);
        let seen = std::array::from_fn(|corner| {
            let age_us = readings[corner].map_or(0, |reading| reading.age_us);
            let began_us = attitude.time_us.saturating_sub(age_us.into());
            (began_us, likelihoods[corner], likelihoods[corner].glimpse())
        });
        let ended = self.watch.turn(attitude, &self.profile);
        if ended.is_some() {
            self.first_light = None;
        }
        self.time_first_light(&seen);
        self.watch.add(&seen, &self.profile);
        self.look = self.watch.look(&self.profile);
        (seen.map(|(began_us, _, glimpse)| (began_us, glimpse)), ended)
    }

    /// What has been seen since the toy counted the corner that is up.
    pub fn look(&self) -> Look {
        self.look
    }

    /// Forgets what has been seen: only readings that begin from now on are evidence.
    pub fn look_afresh(&mut self, now_us: u64) {
        self.watch.restart(now_us);
        self.look = self.watch.look(&self.profile);
    }

    /// Says that the toy may have been turned unseen until now.
    pub fn disturb(&mut self, now_us: u64) {
        self.watch.disturb(now_us);
        (self.dark_under, self.first_light) = (None, None);
        self.look = self.watch.look(&self.profile);
    }

    /// Says that the toy is dark until its next tilt, and what the sensors see meanwhile.
    pub fn expect_first_light(&mut self, room: [Rgb; 4]) {
        self.eye.forget_brightness();
        self.eye.assume_room(room);
        self.dark_under = Some(self.look.up);
    }

    /// Forgets what was guessed of the LEDs' brightness, which a fault may have spoilt.
    pub fn forget_brightness(&mut self) {
        self.eye.forget_brightness();
    }

    /// Why a corner's readings are no evidence, if lately more than the odd one was not.
    pub fn doubt(&self, corner: Corner) -> Option<Doubt> {
        self.watch.doubt(corner)
    }

    /// Whether the toy has had time to count the corner that is up.
    pub fn has_settled(&self, now_us: u64) -> bool {
        self.watch.has_settled(now_us, &self.profile)
    }

    /// Whether nothing that was seen by that time has been forgotten since.
    pub fn is_unbroken_since(&self, time_us: u64) -> bool {
        self.watch.is_unbroken_since(time_us)
    }

    /// When the corner of the look came uppermost.
    pub fn raised_at_us(&self) -> u64 {
        self.watch.visit().entered_us
    }

    fn time_first_light(&mut self, seen: &[(u64, Likelihood, Glimpse); 4]) {
        let lit = seen.each_ref().map(|(_, it, _)| Likelihood::excludes(it.dark));
        let (visit, now_us) = (*self.watch.visit(), seen[0].0);
        // A bright LED saturates its sensor until the gain has come down, and is no darkness.
        if self.dark_under.is_some()
            && !lit.contains(&true)
            && seen.iter().all(|it| it.1.doubt.is_none())
        {
            self.dark_us = now_us;
        }
        if let Some(corner) = self.dark_under.take_if(|_| lit.contains(&true)) {
            // Light before any tilt is a show, or comes from the test port, and times nothing.
            if corner != visit.up && !self.profile.is_learnt() {
                self.watch.note_counted(now_us + SAMPLE_PERIOD_US / 2);
                self.first_light = Some(FirstLight { began_us: now_us, still_lit: lit });
            }
        }
        let Some(first) = &mut self.first_light else { return };
        for (still_lit, (_, _, glimpse)) in first.still_lit.iter_mut().zip(seen) {
            *still_lit &= *glimpse != Glimpse::Dark;
        }
        let steady_us = self.profile.flash_bounds_us()[0].min(STEADY_US);
        if first.still_lit.contains(&true) && now_us >= first.began_us + steady_us {
            let began_us = first.began_us;
            self.first_light = None;
            self.learn_delay(visit, began_us);
        }
    }

    fn learn_delay(&mut self, visit: Visit, lit_us: u64) {
        let (Some(tripped_us), true, None) =
            (visit.tripped_us, visit.is_timed, self.profile.cone_deg)
        else {
            return;
        };
        let ms = |us: u64| (us / 1000).min(2000) as f64;
        // This one tilt may have tripped the switch early, where others trip it late.
        self.profile.debounce_ms =
            Some(ms((lit_us + READING_US + SHIFT_US / 2).saturating_sub(tripped_us)));
        let stays_us = (self.dark_us + READING_US / 2).saturating_sub(visit.entered_us + SHIFT_US);
        self.profile.lights_stay_ms = Some(ms(stays_us)).filter(|&ms| ms > 0.0);
    }
}
