//! One slider: its values, and the time at each.

use crate::spec::{Choice, Setting};
use crate::text::{duration, significant};
use crate::tune::{Shares, Time};

/// A value is worth naming as slower from here on.
const CLEARLY_SLOWER: f64 = 1.03;

/// A time, or why that value is refused.
pub type Reading = Result<Time, String>;

#[derive(Clone)]
pub struct Stop {
    pub value: Choice,
    pub reading: Option<Reading>,
    /// Whether the reading is from before another slider moved.
    pub is_stale: bool,
}

#[derive(Clone)]
pub struct Slider {
    pub setting: Setting,
    pub stops: Vec<Stop>,
    pub current: usize,
}

impl Stop {
    pub fn time(&self) -> Option<Time> {
        self.reading.as_ref().filter(|_| !self.is_stale)?.as_ref().ok().copied()
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.reading, Some(Err(_))) && !self.is_stale
    }

    pub fn is_pending(&self) -> bool {
        self.reading.is_none() || self.is_stale
    }
}

impl Slider {
    /// For a lesson that has asked about them.
    pub fn without_times(&self) -> Self {
        let bare = |stop: &Stop| Stop { reading: None, ..stop.clone() };
        Self { stops: self.stops.iter().map(bare).collect(), ..*self }
    }

    /// The position of the fastest, once every value has been timed. Where nothing beats the current one
    /// by more than noise, it is that.
    pub fn fastest(&self) -> Option<usize> {
        self.stops.iter().all(|stop| !stop.is_pending()).then(|| self.fastest_so_far())?
    }

    fn fastest_so_far(&self) -> Option<usize> {
        let own = self.stops[self.current].time();
        let timed = self.stops.iter().enumerate().filter_map(|(at, stop)| Some((at, stop.time()?)));
        let better = timed.filter(|(_, time)| own.map_or(!time.is_off, |own| time.beats(own)));
        let best = better.min_by(|a, b| a.1.median.total_cmp(&b.1.median));
        best.map(|(at, _)| at).or(own.map(|_| self.current))
    }

    /// Which value is the fastest and why, from the recorded runs at the others.
    pub fn explanation(&self) -> Option<String> {
        let (best, name) = (self.fastest()?, self.setting.noun());
        let (time, value) = (self.stops[best].time()?, self.stops[best].value.in_words());
        let beside = |at: usize| {
            let (other, value) = (self.stops[at].time()?, self.stops[at].value.in_words());
            let ratio = other.median / time.median.max(1.0);
            let longer = match ratio {
                2.0.. => format!("{}× as long", significant(ratio, 2)),
                _ => format!("{}% longer", significant(100.0 * (ratio - 1.0), 2)),
            };
            Some(format!(" With {value} it takes {longer}{}.", cause(time, other).unwrap_or_default()))
        };
        if best != self.current {
            let why = beside(self.current).unwrap_or_default();
            return Some(format!("The fastest {name} is {value}, at {}.{why}", duration(time.median)));
        }
        let is_slower = |at: &usize| {
            self.stops[*at]
                .time()
                .is_some_and(|other| time.beats(other) && other.median > CLEARLY_SLOWER * time.median)
        };
        let sides = [(0..best).rev().find(is_slower), (best + 1..self.stops.len()).find(is_slower)];
        let others = String::from_iter(sides.into_iter().flatten().filter_map(beside));
        Some(match others.is_empty() {
            true => format!("The {name} makes little difference to this run."),
            false if time.spread.is_some() => format!("No {name} is clearly faster than {value}.{others}"),
            false => format!("The fastest {name} is {value}.{others}"),
        })
    }
}

/// What grew most from `fast` to `slow`, in each worker's time.
fn cause(fast: Time, slow: Time) -> Option<&'static str> {
    let (before, after) = fast.shares.zip(slow.shares)?;
    let growth = |share: fn(Shares) -> f64| share(after) * slow.median - share(before) * fast.median;
    let causes = [
        (growth(|shares| shares.work), ", as each worker works for longer"),
        (growth(|shares| shares.scheduling), ", as more time goes on handing out work"),
        (growth(|shares| shares.barriers), ", as workers wait longer for each other"),
        (growth(|shares| shares.idle), ", as some workers stand idle while others finish"),
    ];
    causes.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cause)| cause)
}
