//! Opens the window in a web page.

use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui;
use serde_json::{Value as Json, json};
use wasm_bindgen::prelude::*;

use super::host::platform::has_stored_work;
use super::window::Window;
use crate::app::{Action, FileAction};

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    fn canvas() -> eframe::web_sys::HtmlCanvasElement;
    /// The page's address, if it is a link. After a reload, unsaved work comes first.
    #[wasm_bindgen(js_name = firstLink)]
    fn first_link(has_work: bool) -> Option<String>;
    /// `open` gets each file that is dropped, and each new link. The result of `controls` is for scripts.
    fn started(open: JsValue, controls: JsValue);
    fn fail(message: &str);
}

struct Page {
    window: Window,
    /// Links and the names of files, to open.
    given: crossbeam_channel::Receiver<String>,
}

impl eframe::App for Page {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        for name in self.given.try_iter() {
            self.window.update(|state| state.apply(Action::File(FileAction::Open(name.into()))));
        }
        self.window.frame(ui);
    }
}

/// The labelled parts of the last frame. A canvas shows a script nothing else.
#[derive(Clone, Default)]
struct Controls(Arc<Mutex<Vec<Json>>>);

impl egui::Plugin for Controls {
    fn debug_name(&self) -> &'static str {
        "controls"
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        let Some(update) = &output.platform_output.accesskit_update else { return };
        let described = update.nodes.iter().filter_map(|(_, node)| {
            let (label, area) = (node.label().or(node.value())?, node.bounds()?);
            Some(json!({ "label": label, "role": format!("{:?}", node.role()), "box": [area.x0, area.y0, area.x1, area.y1] }))
        });
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = described.collect();
    }
}

/// The whole of the page's program.
pub fn main() -> ExitCode {
    // The preferences are stored at every change, so a reload brings the work back.
    std::panic::set_hook(Box::new(|panic| fail(&format!("This is a bug in upsweep: {panic}"))));
    wasm_bindgen_futures::spawn_local(async {
        let (runner, (give, given)) = (eframe::WebRunner::new(), crossbeam_channel::unbounded());
        let create: eframe::AppCreator = Box::new(move |creation| {
            let (context, folder) = (creation.egui_ctx.clone(), "".as_ref());
            let window = Window::new(&context, first_link(has_stored_work()).map(Into::into), Some(folder));
            let controls = Controls::default();
            context.add_plugin(controls.clone());
            let describe = Closure::<dyn Fn() -> String>::new({
                let context = context.clone();
                move || {
                    context.enable_accesskit();
                    context.request_repaint();
                    json!(*controls.0.lock().unwrap_or_else(PoisonError::into_inner)).to_string()
                }
            });
            let open = Closure::<dyn Fn(String)>::new(move |name: String| {
                let _ = give.send(name);
                context.request_repaint();
            });
            started(open.into_js_value(), describe.into_js_value());
            Ok(Box::new(Page { window, given }))
        });
        if let Err(error) = runner.start(canvas(), Default::default(), create).await {
            fail(&format!("It needs WebGL, which did not start: {}", error.as_string().unwrap_or_default()));
        }
    });
    ExitCode::SUCCESS
}
