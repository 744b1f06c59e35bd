//! Tells how bright each LED is from how the supply has changed, in memory that does not grow.
//!
//! Only some LEDs are lit at any time, so their plain mean would change with every move. Each
//! reading is taken as its LED's own brightness times a level that all share at that time.

/// When the play has been cut into so many spans, each two become one.
const MAX_SPANS: usize = 240;
/// LEDs that share a supply dim each other, so each end is a mean over so many seconds of play.
const END_SECONDS: usize = 30;
/// The levels and the LEDs' own brightness are each worked out from the other, so often.
const ROUNDS: usize = 50;

#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    pub fn add(&mut self, value: f64) {
        (self.sum, self.count) = (self.sum + value, self.count + 1.0);
    }

    pub fn value(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }

    fn and(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count }
    }

    /// The mean of all the values of several, each divided by its own scale.
    fn of_scaled(parts: impl Iterator<Item = (Self, f64)>) -> Self {
        let scaled =
            parts.filter(|it| it.1 > 0.0).map(|(it, scale)| Self { sum: it.sum / scale, ..it });
        scaled.fold(Self::default(), Self::and)
    }
}

#[derive(Default)]
pub(super) struct Brightness {
    /// By corner and colour. Each span covers 2 to the power of `halvings` seconds.
    spans: Vec<[Mean; 12]>,
    halvings: u32,
}

impl Brightness {
    /// Adds a reading of an LED that is lit steadily, after so many seconds of play.
    pub fn add(&mut self, second: usize, corner: usize, colour: usize, strength: f64) {
        while second >> self.halvings >= MAX_SPANS {
            let joined = |pair: &[[Mean; 12]]| {
                std::array::from_fn(|led| {
                    pair.iter().map(|it| it[led]).fold(Mean::default(), Mean::and)
                })
            };
            self.spans = self.spans.chunks(2).map(joined).collect();
            self.halvings += 1;
        }
        let span = second >> self.halvings;
        self.spans.resize(self.spans.len().max(span + 1), Default::default());
        self.spans[span][3 * corner + colour].add(strength);
    }

    /// One LED's mean over all the play.
    pub fn of(&self, corner: usize, colour: usize) -> Option<f64> {
        self.spans.iter().map(|it| it[3 * corner + colour]).fold(Mean::default(), Mean::and).value()
    }

    /// The seconds of play with the level then, and the level at the end, in percent of the first.
    pub fn drift(&self) -> Option<(Vec<(f64, f64)>, f64)> {
        let levels = self.levels();
        let count = (END_SECONDS >> self.halvings).min(levels.len() / 2).max(1);
        let mean = |levels: &mut dyn Iterator<Item = &Mean>| {
            levels
                .filter(|it| it.count > 0.0)
                .take(count)
                .copied()
                .fold(Mean::default(), Mean::and)
                .value()
        };
        let (first, last) = (mean(&mut levels.iter())?, mean(&mut levels.iter().rev())?);
        let point = |(span, level): (usize, &Mean)| {
            Some(((span << self.halvings) as f64, 100.0 * level.value()? / first))
        };
        Some((levels.iter().enumerate().filter_map(point).collect(), 100.0 * last / first))
    }

    /// A first guess, in order of time. Where only new LEDs are lit, the level is taken to be unchanged.
    fn chained_levels(&self) -> Vec<Mean> {
        let (mut own, mut level) = ([0.0; 12], 1.0);
        let follow = |span: &[Mean; 12]| {
            level = Mean::of_scaled(span.iter().copied().zip(own)).value().unwrap_or(level);
            for (own, seen) in own.iter_mut().zip(span).filter(|it| *it.0 == 0.0) {
                *own = seen.value().unwrap_or(0.0) / level;
            }
            Mean { sum: level, count: 1.0 }
        };
        self.spans.iter().map(follow).collect()
    }

    fn levels(&self) -> Vec<Mean> {
        let mut levels = self.chained_levels();
        for _ in 0..ROUNDS {
            let own: [f64; 12] = std::array::from_fn(|led| {
                let parts = self.spans.iter().zip(&levels);
                let parts = parts.filter_map(|(span, level)| Some((span[led], level.value()?)));
                Mean::of_scaled(parts).value().unwrap_or(0.0)
            });
            levels = self
                .spans
                .iter()
                .map(|span| Mean::of_scaled(span.iter().copied().zip(own)))
                .collect();
        }
        levels
    }
}
