package terraform

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// inputs are the variable files of one run of a root module.
type inputs struct {
	files []*file // a later one wins
	// own is the file that makes this run one of several, or "".
	own string
}

func isVarFile(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tfvars")
}

// runs returns the inputs of each run of a root module: one with the files that --var-file names, or else one for each other file.
func (l *loader) runs(root *module) []*inputs {
	var standard, automatic, others []*file
	for _, path := range l.varFilesIn(root.dir, 0) {
		f, name := l.parse(path), strings.TrimSuffix(relative(root.dir, path), ".json")
		switch {
		case name == "terraform.tfvars":
			standard = append(standard, f)
		case strings.HasSuffix(name, ".auto.tfvars") && filepath.Dir(path) == root.dir:
			automatic = append(automatic, f)
		case !isForSomethingElse(f, root):
			others = append(others, f)
		}
	}
	common := slices.Concat(standard, automatic)
	for _, path := range l.reader.Choices.VarFiles {
		common, others = append(common, l.parse(path)), nil
	}
	if len(others) == 0 {
		return []*inputs{{files: common}}
	}
	runs := make([]*inputs, len(others))
	for i, f := range others {
		runs[i] = &inputs{files: append(slices.Clip(common), f), own: f.File}
	}
	return runs
}

// isForSomethingElse reports a file such as backend.tfvars, which sets only names that are no variables of the module.
func isForSomethingElse(f *file, root *module) bool {
	for name := range f.body.Attributes {
		if root.variables[name] != nil {
			return false
		}
	}
	return len(f.body.Attributes) > 0
}

// varFilesIn lists the variable files at or below dir, apart from those of other modules and of charts.
func (l *loader) varFilesIn(dir string, depth int) []string {
	const maxDepth = 4
	var paths []string
	entries := l.list(dir)
	if depth > 0 && slices.ContainsFunc(entries, func(e source.Entry) bool { return isConfiguration(e.Name) || e.Name == "Chart.yaml" }) {
		return nil
	}
	for _, e := range entries {
		switch path := filepath.Join(dir, e.Name); {
		case !e.Type.IsDir() && isVarFile(path):
			paths = append(paths, path)
		case strings.HasPrefix(e.Name, ".") || e.Name == "node_modules":
		case e.Type.IsDir() && depth < maxDepth:
			paths = append(paths, l.varFilesIn(path, depth+1)...)
		}
	}
	return paths
}

// variable returns var.name. It has no place if nothing gives it a value.
func (ev *evaluator) variable(s *scope, name string) *value {
	declaration := s.variables[name]
	if declaration == nil {
		return unknown(source.Span{}, unknownVariable)
	}
	v := ev.given(s, name)
	if nullable, _ := constant(attribute(declaration, "nullable")); v == nil || (v.IsNull() && nullable == "false") {
		v = ev.defaultOf(s, declaration)
	}
	if constraint := attribute(declaration, "type"); constraint != nil {
		v = ev.withType(v, constraint)
	}
	return v.tainted(traits{secret: declaresSecret(declaration)})
}

func declaresSecret(body *hclsyntax.Body) bool {
	sensitive, _ := constant(attribute(body, "sensitive"))
	ephemeral, _ := constant(attribute(body, "ephemeral"))
	return sensitive == "true" || ephemeral == "true"
}

// given returns what the caller or a variable file sets a variable to, or nil.
func (ev *evaluator) given(s *scope, name string) *value {
	if s.call != nil {
		if e := attribute(s.call.Body, name); e != nil {
			return ev.definition(e, s.caller)
		}
		return nil
	}
	for _, f := range slices.Backward(s.inputs.files) {
		if f.whyUnread != nil {
			ev.reads.addFile(f.File)
			return unknown(source.Span{}, f.whyUnread)
		}
		if e := attribute(f.body, name); e != nil {
			return ev.definition(e, env{})
		}
	}
	return nil
}

func (ev *evaluator) defaultOf(s *scope, declaration *hclsyntax.Body) *value {
	e := attribute(declaration, "default")
	if e == nil {
		return unknown(source.Span{}, unknownVariable)
	}
	if s.call != nil || len(s.inputs.files) > 0 {
		return ev.definition(e, env{})
	}
	ev.reads.rootDefault = true
	// The inputs come from somewhere that cannot be seen, and an empty string only keeps their place.
	if written, ok := constant(e); ok && written == "" {
		return unknown(source.Span{}, unknownVariable)
	}
	return ev.definition(e, env{}).tainted(traits{fromDefault: true})
}

// withType converts the value of a variable to its type, and fills in the optional attributes.
func (ev *evaluator) withType(v *value, constraint expression) *value {
	// HCL evaluates the defaults in a type without counting its steps, so they are tried here first.
	defaults := map[string][]*value{}
	for name, e := range optionalDefaults(constraint) {
		d := ev.eval(e, env{})
		if !d.IsWhollyKnown() {
			return computed(cty.DynamicVal, v.at, d)
		}
		defaults[name] = append(defaults[name], d)
	}
	want, optional, diagnostics := typeexpr.TypeConstraintWithDefaults(constraint)
	switch {
	case diagnostics.HasErrors(): // such as the bare list and map of old versions
		return v
	case v.isOpen():
		return v.convertedTo(want).withDeclaredType(want)
	}
	ev.charge(v)
	filled := v.Value
	if optional != nil && !v.IsNull() {
		filled = optional.Apply(filled)
	}
	result, err := convert.Convert(filled, want)
	if err != nil {
		return failure(v.at, v)
	}
	return v.as(result, func(name string, element cty.Value) *value {
		if candidates := defaults[name]; len(candidates) > 0 && !element.IsNull() {
			return candidates[max(slices.IndexFunc(candidates, func(d *value) bool { return d.RawEquals(element) }), 0)]
		}
		return nil
	}).withDeclaredType(want)
}

// optionalDefaults yields the name and default of each attribute that is written as name = optional(type, default).
func optionalDefaults(constraint expression) iter.Seq2[string, expression] {
	return func(yield func(string, expression) bool) {
		goesOn := true
		_ = hclsyntax.VisitAll(constraint, func(n hclsyntax.Node) hcl.Diagnostics {
			e, _ := n.(expression)
			for _, attribute := range entriesOf(e) {
				if call, ok := attribute.value.(*hclsyntax.FunctionCallExpr); ok && call.Name == "optional" && len(call.Args) == 2 {
					name, _ := constant(attribute.key)
					goesOn = goesOn && yield(name, call.Args[1])
				}
			}
			return nil
		})
	}
}

// whyNoInputs returns the cause if a variable file may set variables that cannot be seen, and otherwise nil.
func whyNoInputs(f *file) *values.Cause {
	if strings.Contains(f.String(), "ENC[AES256_GCM,") {
		return tool.SOPS
	}
	if f.syntaxError != nil {
		return cmp.Or(tool.WhyUnreadable(f.Bytes), release.SyntaxError)
	}
	return nil
}
