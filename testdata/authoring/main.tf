resource "helm_release" "test" {
  name   = "test"
  chart  = "./store"
  values = [yamlencode({ replicas = 2, global = { region = "south" } })]
  set {
    name  = "auth.user"
    value = "tester"
  }
}
