package kube

import (
	"fmt"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

func BenchmarkValidate(b *testing.B) {
	objects, validator := fixtures(b)
	deployment := named(b, objects, "Deployment")
	for name, obj := range map[string]values.Map{
		"Deployment": deployment,
		"Refused":    with(deployment, values.ParsePath(expand("CTR.imagePullPolicy")), "always"),
		"Service":    named(b, objects, "Service"),
		"Custom":     named(b, objects, "Cache"),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				verdictOf(b, validator, obj)
			}
		})
	}
}

func BenchmarkManyViolations(b *testing.B) {
	labels := values.Map{}
	for i := range 50000 {
		labels[fmt.Sprint("not a key ", i)] = "v"
	}
	obj := values.Map{"apiVersion": "v1", "kind": "Secret", "metadata": values.Map{"name": "s", "labels": labels}}
	for b.Loop() {
		verdictOf(b, NewValidator(), obj)
	}
}

func BenchmarkScanCRDs(b *testing.B) {
	text := largeCRD()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		ScanCRDs(text, "")
	}
}

func BenchmarkCompileCRD(b *testing.B) {
	crd := ScanCRDs(largeCRD(), "")[0]
	b.ReportAllocs()
	for b.Loop() {
		if crd.compile("v1") == nil {
			b.Fatal("the CRD does not compile")
		}
	}
}
