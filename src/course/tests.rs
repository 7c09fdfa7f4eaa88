//! Labs, their hand-ins and their marks.
