// The query's text box. It becomes YASGUI's editor if the package was built with that.

export function openEditor(box, { prefixes, onRun, onChange }) {
  if (!globalThis.Yasqe) {
    box.addEventListener("input", onChange);
    box.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onRun());
    return { read: () => box.value, write: (text) => (box.value = text) };
  }
  const editor = new Yasqe(box.parentElement, {
    value: box.value,
    showQueryButton: false,
    editorHeight: "300px",
    screenReaderLabel: "Query",
    // The page's address holds the query.
    persistenceId: null,
    consumeShareLink: null,
    createShareableLink: null,
  });
  box.hidden = true;
  // Two would ask a service on the web, and the third would give our prefixes other meanings.
  for (const name of ["class", "property", "prefixes"]) editor.disableCompleter(name);
  editor.addKeyMap({ "Ctrl-Enter": onRun, "Cmd-Enter": onRun });
  editor.setOption("extraKeys", { ...editor.getOption("extraKeys"), Tab: false, "Shift-Tab": false });
  const mode = editor.getMode();
  const { startState } = mode;
  mode.startState = () => ({ ...startState(), prefixes: { ...prefixes } });
  editor.setValue(box.value);
  editor.on("change", (_, change) => change.origin !== "setValue" && onChange());
  return { read: () => editor.getValue(), write: (text) => editor.setValue(text) };
}
