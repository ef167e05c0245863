package deploy

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// A values file that no deploy tool lists may be a template of some tool that we cannot see.

// templateMasks gives the language of a template by the extension of its file.
var templateMasks = map[string]tool.Mask{
	".gotmpl": embedded.GoTemplate.Mask, ".tmpl": maskEither, ".tpl": maskEither, ".tftpl": maskEither,
	".j2": embedded.Jinja.Mask, ".jinja": embedded.Jinja.Mask, ".jinja2": embedded.Jinja.Mask,
	".erb": maskERB, ".jsonnet": maskJsonnet, ".libsonnet": maskJsonnet,
}

// maskOfExtension returns nil for a file that is not named like a template.
func maskOfExtension(path string) tool.Mask {
	return templateMasks[strings.ToLower(filepath.Ext(path))]
}

// maskEither masks a template that may be Go's or a deploy tool's own.
func maskEither(text *embedded.Text) *embedded.Text {
	if mask := detectTemplate(text.Bytes); mask != nil {
		return mask(text)
	}
	return tool.Dialect{Templated: true, Placeholders: []tool.Placeholder{tool.Variable}}.Mask(text)
}

var (
	everything = lazyregexp.New(`(?s).+`)
	jsonnet    = &values.Cause{Name: "Jsonnet", Cure: "check the output of jsonnet"}
)

func maskJsonnet(text *embedded.Text) *embedded.Text { return text.Mask(everything, jsonnet) }

var (
	erbTag = lazyregexp.New(`(?s)<%.*?%>`)
	erb    = &values.Cause{Name: "ERB template", Cure: embedded.RenderFirst}
)

func maskERB(text *embedded.Text) *embedded.Text { return text.Mask(erbTag, erb) }

var (
	// hashToken is #{name} or #{name}#, which Octopus Deploy and Azure Pipelines replace. Without quotes, YAML takes it for a comment.
	hashToken      = lazyregexp.New(`#\{[A-Za-z_][\w.:-]*\}#?`)
	hashTokenValue = lazyregexp.New(`(?m)^[ -]*(?:[\w.-]+: +)?["']?` + hashToken.String() + `["']?\s*$`)
)

func maskHashTokens(text *embedded.Text) *embedded.Text {
	return text.Mask(hashToken, tool.Variable.Cause)
}

// namedFile returns a values file that the user names, which Helm gets as it is unless it is named like a template.
func namedFile(path string, at source.Span) tool.ValuesFile {
	return tool.ValuesFile{Path: path, At: at, Template: maskOfExtension(path)}
}

var (
	// bareVariable is envsubst's $NAME. In text of several words, it is more likely a part of a script.
	bareVariable = tool.Placeholder{Sign: "$", Pattern: lazyregexp.New(`^[\w./:@-]*\$[A-Z][A-Z0-9_]+[\w./:@$-]*$`), Cause: tool.Variable.Cause}
	// pipelineVariable is Azure Pipelines' $(name). One in capitals is Kubernetes' own, and reaches the pod as it is.
	pipelineVariable = tool.Placeholder{Sign: "$(", Pattern: lazyregexp.New(`^\$\([\w.]*[a-z][\w.]*\)$`), Cause: tool.Variable.Cause}
	// underscoredToken is __NAME__, which scripts replace. Prometheus' __name__ is in lower case.
	underscoredToken = tool.Placeholder{Sign: "__", Pattern: lazyregexp.New(`^__[A-Z]\w*__$`), Cause: tool.Variable.Cause}
	// erbValue is ERB as a whole value. Within longer text, it is more likely meant for a Ruby application.
	erbValue = tool.Placeholder{Sign: "<%=", Pattern: lazyregexp.New(`^<%=[^\n]*%>$`), Cause: erb}
	// jinjaVariable is {{ name }} or {{ name | filter }}. It is valid YAML in quotes, as Ansible writes it.
	jinjaVariable = tool.Placeholder{Sign: "{{ ", Pattern: lazyregexp.New(`\{\{ [A-Za-z_][\w.]* *(?:\|[^}\n]*)?\}\}`), Cause: embedded.JinjaAction}

	goAction    = lazyregexp.New(`\{\{-?\s*(?:[.$]|/\*|(?:end|if|range|with|include|template|tpl|printf|now|env|requiredEnv)\b)`)
	helmObject  = lazyregexp.New(`\{\{[^}]*(?:\.(?:Release|Chart|Values|Capabilities|Files)\b|\b(?:include|template) ")`)
	actionStart = lazyregexp.New(`\{[{%#]`)
	actionLine  = lazyregexp.New(`(?m)^\{[{%#]`)
	yttCode     = lazyregexp.New(`(?m)^\s*#@ ?(?:load\(|if |for |def |data/values|overlay/)|[:-] +#@ +\w`)
)

// unlistedFile returns the reader's file with the placeholders that it seems to have.
// hasChart reports that it lies in a chart or names one.
func (s search) unlistedFile(text []byte, hasChart bool) tool.ValuesFile {
	file := namedFile(s.Path, source.Span{File: s.Path})
	file.Placeholders = []tool.Placeholder{tool.Variable, bareVariable, pipelineVariable, underscoredToken, erbValue}
	if bytes.Contains(text, []byte(jinjaVariable.Sign)) && !goAction.Match(text) {
		file.Placeholders = append(file.Placeholders, jinjaVariable)
	}
	if file.Template == nil {
		file.Template = s.guessTemplate(text, hasChart)
	}
	return file
}

// guessTemplate returns the mask of the language that text is a template in, or nil.
func (s search) guessTemplate(text []byte, hasChart bool) tool.Mask {
	switch mask := detectTemplate(text); {
	case mask != nil:
		return mask
	case hasLine(text, "#@", yttCode):
		return embedded.Ytt.Mask
	case hasLine(text, "#{", hashTokenValue):
		return maskHashTokens
	case !s.actionBreaksYAML(text):
		return nil
	case bytes.Contains(text, []byte("{%")) || !goAction.Match(text):
		return embedded.Jinja.Mask
	case hasChart && helmObject.Match(text):
		return nil // "name: {{ .Release.Name }}" is meant for the chart, and lacks its quotes.
	}
	return embedded.GoTemplate.Mask
}

// hasLine reports whether a line matches a pattern. Only those that hold a sign are tried, as that is slow in a large file.
func hasLine(text []byte, sign string, pattern *lazyregexp.Regexp) bool {
	if !bytes.Contains(text, []byte(sign)) {
		return false
	}
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(sign)) && pattern.Match(line) {
			return true
		}
	}
	return false
}

// actionBreaksYAML tells a template from YAML whose strings hold templates for a chart or an application.
func (s search) actionBreaksYAML(text []byte) bool {
	if !slices.ContainsFunc([]string{"{{", "{%", "{#"}, func(start string) bool { return bytes.Contains(text, []byte(start)) }) {
		return false
	}
	err := s.Parses.YAML(s.layerPath(), text).Err
	if err == nil || err.Limit {
		return false
	}
	line := source.LineAt(text, err.Range.Start)
	return actionStart.Match(text[line.Start:line.End]) || actionLine.Match(text)
}
