package rules

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unknownPort = &check.Rule{
	Code:     "unknown-port",
	Severity: finding.Warning,
	Summary:  "A probe, a Service, an Ingress or a monitor names a port that is not there.",
	Doc:      "Only what the release itself makes is looked at: a probe's own container, the pods that a Service selects, or the Service that is named or selected.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, use := range slices.Concat(probedPorts(objects), targetPorts(objects), servicePorts(objects)) {
			isThere := func(port manifest.Field) bool { return values.Equal(port.Value(), use.port.Value()) }
			if !slices.ContainsFunc(use.offered, isThere) {
				flaws = append(flaws, check.Flaw{Field: use.port, Others: use.offered, Partner: use.owner, Curable: true, Report: use.report})
			}
		}
		return flaws
	},
}

// portUse is a field that names a port, with the fields that declare those which it may name.
type portUse struct {
	port    manifest.Field
	offered []manifest.Field
	owner   manifest.Object // of the offered ports
}

func (u portUse) report(p *check.Pass, v check.Value) *check.Draft {
	var offered []string
	for _, port := range u.offered {
		offered = append(offered, fmt.Sprint(port.Value()))
	}
	offered = slices.Compact(slices.Sorted(slices.Values(offered)))
	has := phrase.Text("no such port")
	if len(offered) > 0 {
		has = phrase.Text("only " + phrase.List(offered, "and"))
	}
	d := p.Report(v, "%s names %s, but %s has %s", u.port, check.Either(fmt.Sprint("the port ", u.port.Value()), "another port"), titleOf(u.owner), has)
	written := u.port.Text()
	if meant := fix.Resembling(written, offered, fix.Unrelated); written != "" && v.Value == written && len(meant) == 1 {
		d.Suggest(fix.Set(v, meant[0]))
	}
	return d
}

func probedPorts(objects []manifest.Object) (uses []portUse) {
	handlers := []values.Path{{"livenessProbe"}, {"readinessProbe"}, {"startupProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"}}
	for _, container := range manifest.Containers(objects) {
		for _, handler := range handlers {
			for _, action := range []string{"httpGet", "tcpSocket"} {
				if port := container.Child(handler.Child(action, "port")...); port.Text() != "" {
					uses = append(uses, portUse{port, container.Find("ports", each, "name"), container.Object})
				}
			}
		}
	}
	return uses
}

func targetPorts(objects []manifest.Object) (uses []portUse) {
	pods := manifest.Pods(objects)
	for _, service := range manifest.OfKind(objects, "Service") {
		var use portUse
		for _, pod := range pods {
			if !selects(service.At("spec", "selector"), pod.Labels) {
				continue
			}
			use.owner = pod.Spec.Object
			for _, container := range pod.Containers() {
				use.offered = append(use.offered, container.Find("ports", each, "name")...)
			}
		}
		for _, use.port = range service.At("spec").Find("ports", each, "targetPort") {
			if use.port.Text() != "" && use.owner.Value != nil {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

func servicePorts(objects []manifest.Object) (uses []portUse) {
	backends, monitors := serviceBackends(objects), manifest.OfKind(objects, "ServiceMonitor")
	services := slices.DeleteFunc(manifest.OfKind(objects, "Service"), func(s manifest.Object) bool { return s.At("spec", "type").Text() == "ExternalName" })
	for _, service := range services {
		names, numbers := service.At("spec").Find("ports", each, "name"), service.At("spec").Find("ports", each, "port")
		for _, backend := range backends {
			if backend.Child("name").Text() != service.Name() || !service.MayShareNamespace(backend.Object) {
				continue
			}
			// For this name, the AWS load balancer controller looks at an annotation.
			if port := backend.Child("port", "name"); port.Text() != "" && port.Text() != "use-annotation" {
				uses = append(uses, portUse{port, names, service})
			}
			for _, port := range backend.Find("port", "number") {
				uses = append(uses, portUse{port, numbers, service})
			}
		}
	}
	for _, monitor := range monitors {
		var use portUse
		for _, service := range services {
			if selects(monitor.At("spec", "selector", "matchLabels"), service.At("metadata", "labels")) {
				use.owner, use.offered = service, append(use.offered, service.At("spec").Find("ports", each, "name")...)
			}
		}
		for _, use.port = range monitor.At("spec").Find("endpoints", each, "port") {
			if use.port.Text() != "" && use.owner.Value != nil {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// serviceBackends returns the maps in which Ingresses name a Service and its port.
func serviceBackends(objects []manifest.Object) (backends []manifest.Field) {
	for _, ingress := range manifest.OfKind(objects, "Ingress") {
		backends = append(backends, ingress.At("spec").Find("defaultBackend", "service")...)
		backends = append(backends, ingress.At("spec").Find("rules", each, "http", "paths", each, "backend", "service")...)
	}
	return backends
}
