#!/usr/bin/env bash
# Builds the page into a folder that any web host can serve. The default is target/site.
# PROFILE=quick-page builds sooner, and gives a larger and slower page.
set -euo pipefail
site=$(realpath -m "${1:-$(dirname "$0")/../../target/site}")
cd "$(dirname "$0")/../.."
profile=${PROFILE:-page}
target=wasm32-unknown-unknown
built=${CARGO_TARGET_DIR:-target}

[ -d "$(rustc --print target-libdir --target $target)" ] || rustup target add $target
version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
export PATH="$PATH:$built/tools/bin"
if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    cargo install wasm-bindgen-cli --version "$version" --bin wasm-bindgen --debug --root "$built/tools"
    export PATH="$built/tools/bin:$PATH"
fi

cargo build --locked --profile "$profile" --target $target
wasm-bindgen "$built/$target/$profile/upsweep.wasm" --target web --out-dir "$site" \
    --no-typescript --remove-name-section --remove-producers-section
if [ "$profile" = page ]; then
    # The same format as gzip's, and 4% smaller.
    command -v zopfli >/dev/null || cargo install zopfli --bin zopfli --root "$built/tools"
    zopfli "$site/upsweep_bg.wasm"
else
    gzip -nkf "$site/upsweep_bg.wasm"
fi
mv "$site/upsweep_bg.wasm.gz" "$site/upsweep.bin"
rm "$site/upsweep_bg.wasm"
cp assets/web/{index.html,start.js,host.js} assets/{upsweep.svg,LICENSE-FONTS.txt} LICENSE-* "$site"
echo "The page is in $site, and takes $(cat "$site"/* | wc -c) bytes."
