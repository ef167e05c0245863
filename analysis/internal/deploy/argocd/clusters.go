package argocd

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const (
	secretType   = "argocd.argoproj.io/secret-type"
	clusterFiles = "file with Argo CD clusters"
	localServer  = "https://kubernetes.default.svc"
)

var (
	secrets = resource.Kinds{"Secret": "v1"}
	// anyCluster links the files that declare clusters to the sets that generate from them.
	anyCluster = tool.Key{Kind: "Argo CD cluster"}

	undeclaredClusters = &values.Cause{Name: "cluster generator whose clusters are not declared", Cure: "keep the Secret of each cluster in the repository"}
)

func mayDeclareCluster(path string, text []byte) bool {
	return bytes.Contains(text, []byte(secretType)) && secrets.AppearIn(path, text)
}

func clusterSecrets(doc *tool.Doc) []resource.Object {
	return slices.DeleteFunc(secrets.Objects(doc), func(o resource.Object) bool { return o.Field("metadata", "labels", secretType) != "cluster" })
}

func offerClusters(r resource.Reader, doc *tool.Doc) {
	if len(clusterSecrets(doc)) > 0 {
		r.Offer(tool.Key{Kind: clusterFiles, Name: r.Path}, "")
		r.OfferValues(anyCluster, "")
	}
}

// declaredClusters returns the nearest in the folder tree, since a repository may serve several installations of Argo CD.
func (g generator) declaredClusters() (rows []row) {
	if g.Need(anyCluster); g.LinksOnly() {
		return nil
	}
	files, seen := g.Workspace.Names(clusterFiles), map[any]bool{}
	for dir := range scan.Upwards(g.Dir()) {
		for _, file := range files {
			if !source.Under(dir, file) {
				continue
			}
			text, _ := g.Read(file) // An unreadable file declares nothing.
			for _, o := range clusterSecrets(g.ParseManifest(file, text)) {
				if r := clusterRow(o); !seen[r.label] {
					rows, seen[r.label] = append(rows, r), true
				}
			}
		}
		if len(rows) > 0 {
			break
		}
	}
	return rows
}

func clusterRow(o resource.Object) row {
	metadata := map[string]*rendered.Data{}
	for _, key := range []string{"labels", "annotations"} {
		if n := o.At("metadata", key); n != nil {
			metadata[key] = rendered.FromLayer(o.Map(n, key))
		}
	}
	name := secretField(o, "name")
	label := o.Field("metadata", "name")
	if text, known := name.Value().(string); known {
		label = text
	}
	return row{
		params: clusterParams(name, secretField(o, "server"), secretField(o, "project"), rendered.Map(metadata)),
		label:  "cluster " + label, inputs: []string{o.Text.File}, isCluster: true,
	}
}

func secretField(o resource.Object, key string) *rendered.Data {
	n, isEncoded := o.At("stringData", key), false
	if n == nil {
		n, isEncoded = o.At("data", key), true
	}
	text, known := o.Lookup(n)
	switch {
	case strings.HasPrefix(text, "ENC["):
		return rendered.Unknown(tool.SOPS)
	case !known:
		return rendered.Unknown(cmp.Or(o.WhyUnknown(n.Text), tool.WrongShape))
	case !isEncoded:
		return rendered.String(text)
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return rendered.Unknown(tool.WrongShape)
	}
	return rendered.String(string(decoded))
}

func clusterParams(name, server, project, metadata *rendered.Data) *rendered.Data {
	params := map[string]*rendered.Data{"name": name, "nameNormalized": name, "server": server, "project": project, "metadata": metadata}
	if text, known := name.Value().(string); known {
		params["nameNormalized"] = rendered.String(gotemplate.Normalize(text))
	}
	return rendered.Map(params)
}

// clusters returns a row for each declared cluster that is selected. If there is none, the clusters are added in another way.
func (g generator) clusters(settings *values.Node) []row {
	selector := settings.Child("selector")
	rows := g.selected(g.declaredClusters(), selector, func(r row) *rendered.Data { return r.params.At("metadata", "labels") })
	isLocal := func(r row) bool { return r.params.At("server").Value() == localServer }
	switch {
	case len(rows) == 0:
		unknown := rendered.Unknown(undeclaredClusters)
		rows = g.unknown(undeclaredClusters)
		rows[0].params = clusterParams(unknown, unknown, unknown, unknown)
	case len(g.requirements(selector)) == 0 && !slices.ContainsFunc(rows, isLocal):
		// Argo CD's own cluster needs no Secret. It may be switched off, or have one that is not in the repository.
		params := clusterParams(rendered.String("in-cluster"), rendered.String(localServer), rendered.String(""), rendered.Unknown(undeclaredClusters))
		rows = append(rows, row{params: params, label: "cluster in-cluster", mayNotExist: true, isCluster: true})
	}
	for i := range rows {
		rows[i].params = g.forSyntax(rows[i].params)
	}
	if rows = g.withValues(settings, rows); !tool.IsTrue(settings, "flatList") {
		return rows
	}
	flat, list := row{}, []*rendered.Data{}
	for _, r := range rows {
		flat, list = flat.with(r), append(list, r.params)
	}
	flat.label, flat.params = "", rendered.Map(map[string]*rendered.Data{"clusters": rendered.List(list)})
	if flat.gap.Cause != nil {
		flat.params = rendered.Unknown(flat.gap.Cause)
	}
	return []row{flat}
}
