package kube

import (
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
				validator.Validate(obj)
			}
		})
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
