package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var guaranteeAboveLimit = &check.Rule{
	Code:     "guarantee-above-limit",
	Severity: finding.Warning,
	Summary:  "JupyterHub guarantees a user more memory or CPU than the limit allows, so no server starts.",
	Doc: "The spawner makes the guarantee the pod's request, in `make_pod` of " +
		"[kubespawner/objects.py](https://github.com/jupyterhub/kubespawner/blob/main/kubespawner/objects.py), and Kubernetes refuses a " +
		"request above the limit. The chart guarantees 1G of memory by default. Under `singleuser`, this is not reported if there are profiles, which may set both.",
	Needs: check.Chart,
	Value: func(p *check.Pass, v check.Value) {
		key := v.Path.Key()
		prefix, isGuarantee := strings.CutSuffix(key, "guarantee")
		if !isGuarantee {
			prefix, _ = strings.CutSuffix(key, "limit")
		}
		if prefix == key || !isSpawnerSetting(p, v.Path) || p.Release.HasOpaqueLayer() {
			return
		}
		inForce := func(key string) any {
			path := v.Path.Parent().Child(key)
			if written, isWritten := p.Origin(path); isWritten {
				return written.Value
			}
			def, _ := p.Default(path)
			return def
		}
		guarantee, limit := inForce(prefix+"guarantee"), inForce(prefix+"limit")
		_, isGuaranteeWritten := p.Origin(v.Path.Parent().Child(prefix + "guarantee"))
		if isGuarantee == isGuaranteeWritten && spawnerAmount(guarantee) > spawnerAmount(limit) && spawnerAmount(limit) > 0 {
			p.Report(v, "the guarantee of %s is above the limit of %s, so Kubernetes refuses each user's pod", phrase.Text(fmt.Sprint(guarantee)), phrase.Text(fmt.Sprint(limit)))
		}
	},
}

// isSpawnerSetting reports whether a path is one of the JupyterHub chart's singleuser.cpu or singleuser.memory, or in a profile's overrides.
func isSpawnerSetting(p *check.Pass, path values.Path) bool {
	return slices.ContainsFunc(p.Chart.Parts, func(part *charts.Part) bool {
		singleuser := part.Prefix.Child("singleuser")
		if part.Helm.Name() != "jupyterhub" || !path.HasPrefix(singleuser) {
			return false
		}
		if block := path.Parent(); !block.Equal(singleuser.Child("cpu")) && !block.Equal(singleuser.Child("memory")) {
			return block.Key() == "kubespawner_override"
		}
		profiles, _ := values.Get(p.Values, singleuser.Child("profileList"))
		return !values.Truthy(profiles)
	})
}

// spawnerAmount reads a number, or one with a suffix that counts in powers of 1024. It returns 0 for anything else.
func spawnerAmount(v any) float64 {
	text, isText := v.(string)
	if !isText || text == "" {
		n, _ := values.Float(v)
		return n
	}
	power := strings.IndexByte("KMGT", text[len(text)-1]) + 1
	n, _ := strconv.ParseFloat(text[:len(text)-1], 64)
	if power == 0 {
		return 0
	}
	return n * math.Pow(1024, float64(power))
}
