using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (services = [
  (name = "site", worker = (
    modules = [(name = "worker.js", esModule = embed "worker.js")],
    compatibilityDate = "2026-12-01",
    bindings = [(name = "QUOTAS", durableObjectNamespace = "Quota")],
    durableObjectNamespaces = [(className = "Quota", uniqueKey = "quotas", enableSql = true)],
    durableObjectStorage = (localDisk = "disk"),
  )),
  (name = "disk", disk = (path = "worker", writable = true)),
  (name = "callers", worker = (
    modules = [(name = "callers.mjs", esModule = embed "callers.mjs")],
    compatibilityDate = "2026-12-01",
    bindings = [(name = "site", service = "site")],
  )),
  (name = "internet", network = (allow = [])),
]);
