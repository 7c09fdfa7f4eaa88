//! The settings that have a fixed list of choices.

use crate::named::named_enum;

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
    /// How a sparse matrix is shared out.
    pub enum Split as "split" {
        /// A worker takes whole rows
        Rows = "rows",
        /// A team takes a row, and its members share the entries
        Teams = "teams",
        /// Equal parts of the row ends and entries, cut in mid-row if need be
        #[default]
        MergePath = "merge-path",
    }
}

named_enum! {
    /// A kernel of the textbook's ladder of GPU reductions, from the bottom.
    pub enum Rung as "rung" {
        /// Every item is joined to one total, with an atomic
        Atomic = "atomic",
        /// A tree in which every second lane works, then every fourth
        Divergent = "divergent",
        /// The same tree on the first lanes, whose words then share banks
        BankConflicts = "bank-conflicts",
        /// A tree that folds its upper half onto its lower
        Sequential = "sequential",
        /// Each invocation joins several items before that tree
        Coarsened = "coarsened",
        /// Several items each, and then shuffles within each subgroup
        Shuffles = "shuffles",
        /// upsweep's own: shuffles, wide loads and one dispatch
        #[default]
        Tuned = "tuned",
    }
}

named_enum! {
    /// Where the CPU's workers keep their running values.
    pub enum Accumulator as "accumulator" {
        /// All update one value atomically, for every item
        Atomic = "atomic",
        /// Each writes its own for every item, side by side in one array
        Adjacent = "adjacent",
        /// Each writes its own for every item, on a cache line of its own
        Padded = "padded",
        /// Each keeps its own in registers
        #[default]
        Private = "private",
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
        /// A carry runs on past the head of a segment
        CrossedHead = "crossed-head",
        /// Kept items get their places from an inclusive scan, not an exclusive one
        InclusivePlaces = "inclusive-places",
        /// Keys with the same digit are moved in the wrong order
        UnstableScatter = "unstable-scatter",
        /// A row that two parts share loses the sum of its first entries
        LostCarry = "lost-carry",
    }
}

impl Fault {
    /// Whether it only changes the order of operands, which an operator that commutes cannot show.
    pub(crate) fn reorders(self) -> bool {
        matches!(self, Self::SwapOperands | Self::UnorderedJoin)
    }
}
