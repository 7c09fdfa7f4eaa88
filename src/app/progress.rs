//! How far a student has come in a lesson. It is stored in the settings file.

use serde::{Deserialize, Serialize};

use crate::course::Attempt;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Its title.
    pub lesson: String,
    /// The step on show, from 0.
    pub at: usize,
    /// The latest, for each step that has any.
    pub attempts: Vec<Attempt>,
    /// The latest that met each goal, so that trying something else afterwards loses nothing.
    pub solutions: Vec<Attempt>,
}

fn find(list: &[Attempt], index: usize) -> Option<&Attempt> {
    list.iter().find(|attempt| attempt.step == index + 1)
}

fn put(list: &mut Vec<Attempt>, attempt: Attempt) {
    list.retain(|old| old.step != attempt.step);
    list.push(attempt);
    list.sort_by_key(|attempt| attempt.step);
}

/// Steps are given by their index, from 0.
impl Progress {
    pub fn new(lesson: &str) -> Self {
        Self { lesson: lesson.to_owned(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.at == 0 && self.attempts.is_empty() && self.solutions.is_empty()
    }

    pub fn attempt(&self, index: usize) -> Option<&Attempt> {
        find(&self.attempts, index)
    }

    pub fn solution(&self, index: usize) -> Option<&Attempt> {
        find(&self.solutions, index)
    }

    pub fn change(&mut self, index: usize, change: impl FnOnce(&mut Attempt)) {
        let blank = Attempt { step: index + 1, ..Attempt::default() };
        let mut attempt = self.attempt(index).unwrap_or(&blank).clone();
        change(&mut attempt);
        put(&mut self.attempts, attempt);
        self.attempts.retain(|attempt| *attempt != blank);
    }

    pub fn solve(&mut self, index: usize) {
        let attempt = self.attempt(index).cloned().unwrap_or_default();
        put(&mut self.solutions, Attempt { step: index + 1, ..attempt });
    }

    /// Each step's last solution, or else its last attempt.
    pub fn to_hand_in(&self) -> Vec<Attempt> {
        let mut work = self.attempts.clone();
        for solution in &self.solutions {
            let hints = work.iter().find(|own| own.step == solution.step).map_or(0, |own| own.hints);
            put(&mut work, Attempt { hints, ..solution.clone() });
        }
        work
    }
}
