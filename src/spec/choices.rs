//! The settings that have a fixed list of choices.

use crate::named::named_enum;

named_enum! {
    /// A parallel pattern.
    pub enum Algorithm as "algorithm" {
        /// Workers fold chunks of a range, and their values are joined
        #[default]
        RangeReduce = "range-reduce",
        /// Workers fold tiles of a multi-dimensional range (CPU)
        MdrangeReduce = "mdrange-reduce",
        /// Each team folds rows, which its members share
        TeamReduce = "team-reduce",
        /// Total each block, scan the totals, rescan each block (CPU)
        TwoPassScan = "two-pass-scan",
        /// Totals go up a pyramid of levels, and prefixes come down
        HierarchicalScan = "hierarchical-scan",
        /// Each tile looks back over earlier tiles, so the data is read once
        SinglePassScan = "single-pass-scan",
    }
}

impl Algorithm {
    /// Its name in the window.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::RangeReduce => "Range reduce",
            Self::MdrangeReduce => "Tiled reduce",
            Self::TeamReduce => "Team reduce",
            Self::TwoPassScan => "Two-pass scan",
            Self::HierarchicalScan => "Hierarchical scan",
            Self::SinglePassScan => "Single-pass scan",
        }
    }

    pub(crate) fn is_scan(self) -> bool {
        matches!(self, Self::TwoPassScan | Self::HierarchicalScan | Self::SinglePassScan)
    }

    pub(crate) fn runs_on(self, backend: Backend) -> bool {
        backend == Backend::Cpu || !matches!(self, Self::MdrangeReduce | Self::TwoPassScan)
    }

    /// Whether its workers never wait for each other, so that one thread can play them all.
    pub(crate) fn can_be_simulated(self) -> bool {
        !matches!(self, Self::TeamReduce | Self::SinglePassScan)
    }
}

named_enum! {
    /// Where a run happens.
    pub enum Backend as "backend" {
        /// A private pool of threads
        #[default]
        Cpu = "cpu",
        /// WGSL kernels through wgpu
        Gpu = "gpu",
    }
}

named_enum! {
    /// How chunks are handed to workers.
    pub enum Schedule as "schedule" {
        /// One contiguous block for each worker
        #[default]
        Static = "static",
        /// Blocks, and a dry worker takes chunks from the back of the others (Kokkos's Dynamic)
        Stealing = "stealing",
        /// Chunks dealt round like cards (OpenMP's static,chunk)
        Cyclic = "cyclic",
        /// Every worker takes the next chunk from one queue (OpenMP's dynamic,chunk)
        SharedQueue = "shared-queue",
        /// One queue, taken in shrinking runs of chunks (OpenMP's guided,chunk)
        Guided = "guided",
        /// Rayon's adaptive splitting, never below one chunk
        Rayon = "rayon",
    }
}

named_enum! {
    /// How partial values become the result.
    pub enum Join as "join" {
        /// By worker where that is correct, otherwise ordered
        #[default]
        Auto = "auto",
        /// Join one accumulator for each worker, in worker order
        Worker = "worker",
        /// Join the chunks in a fixed tree: the same bits on any schedule
        Ordered = "ordered",
    }
}

named_enum! {
    /// Which index of a multi-dimensional range varies fastest.
    pub enum Order as "order" {
        /// The last index, as in C
        #[default]
        LastFastest = "last-fastest",
        /// The first index, as in Fortran
        FirstFastest = "first-fastest",
    }
}

named_enum! {
    /// How a GPU reduction joins its workgroups' partials.
    pub enum Ending as "ending" {
        /// The workgroup that arrives last joins them
        #[default]
        LastWorkgroup = "last-workgroup",
        /// A second dispatch joins them
        SecondDispatch = "second-dispatch",
    }
}

named_enum! {
    /// Where a CPU run's times come from.
    pub enum Clock as "clock" {
        /// Real threads and the host's clock
        #[default]
        Measured = "measured",
        /// One thread plays every worker, on modelled time
        Simulated = "simulated",
    }
}
