//! A policy as an OpenMP directive.

use super::Writer;
use crate::pattern::LoopKind;
use crate::spec::Schedule;

impl Writer<'_> {
    fn openmp_operator(&mut self) -> &'static str {
        let op = self.spec.op;
        let identifier = op.definition().openmp;
        self.warn(identifier.is_none(), format!("OpenMP has no {op}; define join with declare reduction."));
        identifier.unwrap_or("join")
    }

    pub(super) fn openmp(&mut self) -> String {
        let (algorithm, threads, chunk) = (self.spec.algorithm, self.threads(), self.chunk());
        let operator = self.openmp_operator();
        if algorithm.is_scan() {
            self.warn(
                true,
                format!("OpenMP picks its own scan, so {algorithm}'s settings do not carry over."),
            );
            self.warn(self.gpu, "This runs on the host.");
            let threads = if self.gpu { String::new() } else { format!(" num_threads({threads})") };
            let (add, store) = ("result = join(result, item(i));", "out[i] = result;");
            let (before, kind, after) =
                if self.spec.exclusive { (store, "exclusive", add) } else { (add, "inclusive", store) };
            return format!(
                "#pragma omp parallel for{threads} reduction(inscan, {operator} : result)\n\
                 for (long i = 0; i < n; i++) {{\n    {before}\n    #pragma omp scan {kind}(result)\n    {after}\n}}"
            );
        }
        let count = self.units();
        let tail =
            format!("reduction({operator} : result)\nfor (long i = 0; i < {count}; i++) body(i, &result);");
        if self.gpu {
            self.warn(true, "This was tuned on WGSL kernels, and thread_limit is only a cap.");
            self.warn(self.is(LoopKind::Teams), "Here one thread takes a whole row, not a team.");
            let limit = self.team_size().saturating_mul(self.spec.vector_length);
            return format!("#pragma omp target teams distribute parallel for thread_limit({limit}) {tail}");
        }
        let schedule = match self.spec.schedule {
            Schedule::Static => "static".to_owned(),
            Schedule::Cyclic => format!("static, {chunk}"),
            Schedule::SharedQueue => format!("dynamic, {chunk}"),
            Schedule::Guided => format!("guided, {chunk}"),
            other => {
                self.warn(true, format!("OpenMP has no {other} schedule; dynamic usually shares one queue."));
                format!("nonmonotonic: dynamic, {chunk}")
            }
        };
        let is_static = self.spec.schedule == Schedule::Static;
        self.warn(
            is_static,
            "The chunk is left out: with one, OpenMP's static deals chunks round like cards.",
        );
        self.warn(self.is_ordered(), "OpenMP joins in any order, so the operator must commute.");
        self.warn_of_shapes("OpenMP");
        format!("#pragma omp parallel for num_threads({threads}) schedule({schedule}) {tail}")
    }
}
