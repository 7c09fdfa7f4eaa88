//! Every shader through Tint, the compiler in Chromium, which keeps to the standard where naga does not.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::shader_tests::{runs_with_faults, shaders, switched};
use crate::named::Named;
use crate::op::{ElementType, Op};
use crate::skipping::skip;
use crate::spec::{Algorithm, Backend, Join, RunSpec, Rung, Split};

/// It logs the position and the first error of each shader that is refused.
const PAGE: &str = r#"<script type="module">
let answer;
try {
    const adapter = await navigator.gpu.requestAdapter();
    const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
    const refused = [];
    for (const [at, code] of SHADERS.entries()) {
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        const error = messages.find((message) => message.type === "error");
        if (error) refused.push([at, `${error.message}: ${code.split("\n")[error.lineNum - 1]}`]);
    }
    answer = refused;
} catch (error) {
    answer = String(error);
}
console.log(`ANSWER${JSON.stringify(answer)}ANSWER`);
</script>"#;

/// A barrier that only some invocations reach, which naga lets pass.
const BROKEN: &str = "@compute @workgroup_size(2)
    fn main(@builtin(local_invocation_index) rank: u32) { if rank == 0u { workgroupBarrier(); } }";

/// The standard has no 64-bit types, so those are left out, and with them the mean of integers.
fn every_shader() -> BTreeSet<String> {
    let mut specs = Vec::new();
    for &algorithm in Algorithm::ALL.iter().filter(|algorithm| algorithm.runs_on(Backend::Gpu)) {
        let base = RunSpec { algorithm, backend: Backend::Gpu, ..RunSpec::default() };
        specs.extend(Op::ALL.iter().map(|&op| RunSpec { op, ..base.clone() }));
        specs.extend([2, 4].map(|tuple| RunSpec { tuple, join: Join::Ordered, ..base.clone() }));
        specs
            .extend([0, 0b01_0110, 0b10_1011, 0b00_1101].map(|bits| RunSpec { algorithm, ..switched(bits) }));
    }
    for sound in runs_with_faults() {
        let faults = sound.family().about().faults.iter();
        specs.extend(faults.map(|fault| RunSpec { fault: Some(*fault), ..sound.clone() }));
        specs.push(RunSpec { exclusive: true, argsort: true, ..sound.clone() });
        specs.extend(Split::ALL.iter().map(|&split| RunSpec { split, ..sound.clone() }));
    }
    for &rung in Rung::ALL {
        specs.extend([0, 1].map(|bits| RunSpec { rung, padding: bits == 1, ..switched(bits) }));
    }
    let kinds = [(ElementType::F32, 32), (ElementType::U32, 1), (ElementType::I32, 8)];
    let of_runs = specs
        .iter()
        .flat_map(|spec| kinds.iter().flat_map(|(element, cluster)| shaders(spec, *element, *cluster)));
    of_runs
        .chain(crate::gpu::helper_shaders())
        .map(|shader| shader.standard_text())
        .filter(|text| !text.contains("alias T = f64"))
        .collect()
}

/// The errors by position, or why Chromium gave none.
fn refusals(texts: &[String]) -> Result<Vec<(usize, String)>, String> {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("tint.html");
    let list = serde_json::to_string(texts).unwrap().replace('<', "\\u003c");
    std::fs::write(&page, PAGE.replace("SHADERS", &list)).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--enable-unsafe-webgpu",
        "--use-webgpu-adapter=swiftshader",
        "--enable-logging=stderr",
    ]);
    chromium.args([
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    // It will not start as root with its sandbox.
    #[cfg(unix)]
    chromium.args(
        (std::os::unix::fs::MetadataExt::uid(&page.metadata().unwrap()) == 0).then_some("--no-sandbox"),
    );
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display())).arg(&page);
    let mut chromium = chromium
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| format!("chromium: {error}"))?;
    let (log, (sender, answers)) =
        (BufReader::new(chromium.stderr.take().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        log.lines()
            .map_while(Result::ok)
            .find_map(|line| sender.send(line.split("ANSWER").nth(1)?.to_owned()).ok())
    });
    let answer = answers.recv_timeout(Duration::from_secs(600));
    let _ = (chromium.kill(), chromium.wait());
    let answer = answer.map_err(|_| "Chromium gave no answer")?;
    serde_json::from_str(&answer).map_err(|_| format!("Chromium has no WebGPU with subgroups: {answer}"))
}

#[test]
fn tint_takes_every_shader_and_refuses_a_broken_one() {
    let texts = Vec::from_iter([BROKEN.to_owned()].into_iter().chain(every_shader()));
    assert!(texts.len() > 300);
    match refusals(&texts) {
        Ok(refused) => {
            let errors = BTreeSet::from_iter(refused.iter().map(|(_, error)| error));
            assert!(matches!(refused[..], [(0, _)]), "{} were refused: {errors:#?}", refused.len());
        }
        Err(reason) => skip("the shaders under Tint", &reason),
    }
}
