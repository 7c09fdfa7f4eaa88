//! Undo and redo.

const DEPTH: usize = 200;

#[derive(Clone)]
pub struct History<T> {
    past: Vec<T>,
    undone: Vec<T>,
}

impl<T> History<T> {
    pub fn new() -> Self {
        Self { past: Vec::new(), undone: Vec::new() }
    }

    /// Keeps what is about to be replaced.
    pub fn remember(&mut self, old: T) {
        self.undone.clear();
        if self.past.len() == DEPTH {
            self.past.remove(0);
        }
        self.past.push(old);
    }

    /// Trades `current` for what came before it, if anything did.
    pub fn undo(&mut self, current: T) -> Option<T> {
        self.past.pop().inspect(|_| self.undone.push(current))
    }

    pub fn redo(&mut self, current: T) -> Option<T> {
        self.undone.pop().inspect(|_| self.past.push(current))
    }
}
