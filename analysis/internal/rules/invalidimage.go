package rules

import (
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var invalidImage = &check.Rule{
	Code:     "invalid-image",
	Severity: finding.Error,
	Summary:  "An image's name cannot be parsed, or has two registries.",
	Doc: "The API server takes any text, and the kubelet then refuses it. A name with an empty part or a placeholder is left " +
		"alone, as a pipeline may fill it in. Two registries are a warning.",
	Needs: check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, container := range manifest.Containers(objects) {
			image := container.Child("image")
			if unfinishedImage.MatchString(image.Text()) {
				continue
			}
			if name, err := reference.ParseNormalizedNamed(image.Text()); err != nil {
				flaws = append(flaws, check.Flaw{Field: image, Report: func(p *check.Pass, v check.Value) *check.Draft { return reportUnparsedImage(p, v, image) }})
			} else if registry := reference.Domain(name); hasSecondRegistry(name) {
				flaws = append(flaws, check.Flaw{Field: image, Report: func(p *check.Pass, v check.Value) *check.Draft {
					return p.Report(v, "%s gives the image %s, which has two registries: the chart puts %s in front", v.Name(), image.Text(), phrase.Text(registry)).
						Severity(finding.Warning)
				}})
			}
		}
		return flaws
	},
}

// unfinishedImage matches a name with an empty part, or with a placeholder such as ${TAG}, <registry> or IMAGE_NAME.
var unfinishedImage = lazyregexp.New(`^$|^[:/@]|[:/@]$|/:|[$<{%#]|[A-Z_]{4}`)

func reportUnparsedImage(p *check.Pass, v check.Value, image manifest.Field) *check.Draft {
	advice := phrase.Text("")
	if strings.Contains(image.Text(), ":sha256:") {
		advice = "; a digest follows @, so look for a key that takes one"
	}
	return p.Report(v, "%s gives the image %s, which the kubelet cannot parse%s", v.Name(), image.Text(), advice)
}

// hasSecondRegistry reports whether a host follows a registry that has no such folders. A private one may mirror others under their names.
func hasSecondRegistry(name reference.Named) bool {
	first, rest, _ := strings.Cut(reference.Path(name), "/")
	isPublic := slices.Contains([]string{"docker.io", "ghcr.io", "quay.io", "registry.k8s.io", "public.ecr.aws"}, reference.Domain(name))
	startsWithHost := rest != "" && strings.Contains(first, ".")
	return startsWithHost && (isPublic || first == reference.Domain(name))
}
