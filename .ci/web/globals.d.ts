// What the vendored scripts put on the page.
declare const Terminal: typeof import("@xterm/xterm").Terminal;
declare const FitAddon: typeof import("@xterm/addon-fit");
declare const Unicode11Addon: typeof import("@xterm/addon-unicode11");
