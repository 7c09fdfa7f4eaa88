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
        /// A scan network with the fewest steps and the most operations
        KoggeStone = "kogge-stone",
        /// A scan network that halves and conquers, with wide fan-out
        Sklansky = "sklansky",
        /// A scan network with few operations: a tree up, and another down
        BrentKung = "brent-kung",
        /// A scan network that sweeps up, clears the root and sweeps down
        Blelloch = "blelloch",
        /// A reduction that adds one item after another
        SerialReduce = "serial-reduce",
        /// A reduction tree that joins adjacent pairs
        PairwiseReduce = "pairwise-reduce",
        /// A reduction tree that folds the upper half onto the lower
        StridedReduce = "strided-reduce",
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
            Self::KoggeStone => "Kogge-Stone",
            Self::Sklansky => "Sklansky",
            Self::BrentKung => "Brent-Kung",
            Self::Blelloch => "Blelloch",
            Self::SerialReduce => "Serial loop",
            Self::PairwiseReduce => "Pairwise tree",
            Self::StridedReduce => "Strided tree",
        }
    }

    pub(crate) fn is_scan(self) -> bool {
        use Algorithm::*;
        matches!(
            self,
            TwoPassScan | HierarchicalScan | SinglePassScan | KoggeStone | Sklansky | BrentKung | Blelloch
        )
    }

    /// Whether it is a fixed circuit, of which every value is recorded.
    pub(crate) fn is_network(self) -> bool {
        use Algorithm::*;
        matches!(
            self,
            KoggeStone | Sklansky | BrentKung | Blelloch | SerialReduce | PairwiseReduce | StridedReduce
        )
    }

    pub(crate) fn runs_on(self, backend: Backend) -> bool {
        backend == Backend::Cpu || !matches!(self, Self::MdrangeReduce | Self::TwoPassScan)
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

named_enum! {
    /// A bug that can be switched on, which the verifier then has to find by itself.
    pub enum Fault as "fault" {
        /// One chunk is left out
        #[default]
        DropChunk = "drop-chunk",
        /// One chunk is counted twice
        DoubleChunk = "double-chunk",
        /// Accumulators start from something other than the identity
        WrongIdentity = "wrong-identity",
        /// Joins take their operands the wrong way round
        SwapOperands = "swap-operands",
        /// Chunks are joined as workers get them, not by index
        UnorderedJoin = "unordered-join",
        /// One block of a scan forgets what came before it
        SkipCarry = "skip-carry",
        /// Shared values are read without waiting at a barrier
        MissingBarrier = "missing-barrier",
        /// Every member of a team adds the row, not only one
        MissingSingle = "missing-single",
    }
}

impl Fault {
    pub(crate) fn applies_to(self, algorithm: Algorithm) -> bool {
        let has_chunks = !algorithm.is_network();
        match self {
            Self::DropChunk | Self::DoubleChunk => has_chunks,
            Self::WrongIdentity => has_chunks || algorithm == Algorithm::Blelloch,
            Self::SwapOperands => true,
            Self::UnorderedJoin => has_chunks && !algorithm.is_scan(),
            Self::SkipCarry => has_chunks && algorithm.is_scan(),
            Self::MissingBarrier => matches!(algorithm, Algorithm::TeamReduce | Algorithm::KoggeStone),
            Self::MissingSingle => algorithm == Algorithm::TeamReduce,
        }
    }

    /// What [`applies_to`](Self::applies_to) asks for, in words.
    pub(crate) fn needs(self) -> &'static str {
        match self {
            Self::DropChunk | Self::DoubleChunk | Self::SwapOperands => "an algorithm with chunks",
            Self::WrongIdentity => "an algorithm with chunks, or blelloch",
            Self::UnorderedJoin => "range-reduce, mdrange-reduce or team-reduce",
            Self::SkipCarry => "two-pass-scan, hierarchical-scan or single-pass-scan",
            Self::MissingBarrier => "team-reduce or kogge-stone",
            Self::MissingSingle => "team-reduce",
        }
    }
}
