// What the page uses of the module that wasm-bindgen writes.
export default function start(options: { module_or_path: Promise<Response> }): Promise<object>;
