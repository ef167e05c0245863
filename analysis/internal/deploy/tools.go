package deploy

import (
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/argocd"
	"github.com/valuesls/valuesls/analysis/internal/deploy/flux"
	"github.com/valuesls/valuesls/analysis/internal/deploy/helmfile"
	"github.com/valuesls/valuesls/analysis/internal/deploy/kustomize"
	"github.com/valuesls/valuesls/analysis/internal/deploy/terraform"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// tools is the registry of deploy tools.
var tools = []tool.Tool{
	argocd.Tool,
	argocd.AppsChart,
	flux.Tool,
	helmfile.Tool,
	helmfile.Templates,
	kustomize.Tool,
	terraform.Tool,
	toolversion.Tool,
}

// toolsFor returns the tools that read a file. The settings file counts as that of a tool of its own.
func toolsFor(files source.Files, path string, text []byte) []tool.Tool {
	if isConfig(path) {
		return []tool.Tool{settingsTool}
	}
	var taking []tool.Tool
	isDefaults := isOwnValues(files, path)
	for _, t := range tools {
		if isDefaults && !t.ReadsValues {
			continue
		}
		if !hasFileName(t, path) || !t.Takes(path, text) {
			continue
		}
		if !t.ResemblesValues || !looksLikeValues(files, withoutTemplateExtension(path), text) {
			taking = append(taking, t)
		}
	}
	return taking
}

// isToolFile reports whether the tools that take a file make it something other than values.
func isToolFile(taking []tool.Tool) bool {
	return slices.ContainsFunc(taking, func(t tool.Tool) bool { return !t.ReadsValues })
}

// readWith lets each of the tools read the reader's file.
func readWith(taking []tool.Tool, r *tool.Reader, text []byte) {
	for _, t := range taking {
		t.Read(r, text)
	}
	if len(taking) > 1 { // Each tool has added its own releases in the order of the text.
		slices.SortStableFunc(r.Releases, func(a, b *release.Release) int { return a.ID.Declared.Start - b.ID.Declared.Start })
	}
}

func hasFileName(t tool.Tool, path string) bool {
	name := filepath.Base(path)
	return slices.ContainsFunc(t.FileNames, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, name) // A test checks the patterns.
		return matches
	})
}

// hasToolFileName reports whether a file is named like one of any tool.
func hasToolFileName(path string) bool {
	return slices.ContainsFunc(tools, func(t tool.Tool) bool { return hasFileName(t, path) })
}

// detectTemplate returns the mask of the tool in whose template language text is written, or nil.
func detectTemplate(text []byte) tool.Mask {
	for _, t := range tools {
		if t.DetectTemplate == nil {
			continue
		}
		if mask := t.DetectTemplate(text); mask != nil {
			return mask
		}
	}
	return nil
}
