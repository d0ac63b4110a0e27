using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (services = [
  (name = "site", worker = (
    modules = [(name = "worker.js", esModule = embed "worker.js")],
    compatibilityDate = "2026-12-01",
  )),
  (name = "callers", worker = (
    modules = [(name = "callers.mjs", esModule = embed "callers.mjs")],
    compatibilityDate = "2026-12-01",
    bindings = [(name = "site", service = "site")],
  )),
  (name = "internet", network = (allow = [])),
]);
