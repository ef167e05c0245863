package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// module is the configuration in one folder.
type module struct {
	dir, realDir string // realDir has no symbolic links
	files        []*file
	// blocks are those of all files, with the override files applied.
	blocks []*hclsyntax.Block
	// overridden holds the blocks that an override file changes.
	overridden map[*hclsyntax.Block]bool

	locals             map[string]expression
	variables, outputs map[string]*hclsyntax.Body
	calls              map[string]*hclsyntax.Block
	provider           providerRange
}

// module returns the module in dir, or nil if there is none.
func (l *loader) module(dir string) *module {
	if m, loaded := l.modules[dir]; loaded {
		return m
	}
	var m *module
	if paths := l.filesOf(dir); len(paths) > 0 {
		m = &module{
			dir: dir, realDir: l.realDir(dir), provider: anyProvider, overridden: map[*hclsyntax.Block]bool{},
			locals: map[string]expression{}, calls: map[string]*hclsyntax.Block{},
			variables: map[string]*hclsyntax.Body{}, outputs: map[string]*hclsyntax.Body{},
		}
		for _, path := range paths {
			m.files = append(m.files, l.parse(path))
		}
		m.mergeFiles()
		for _, block := range m.blocks {
			m.declare(block)
		}
	}
	l.modules[dir] = m
	return m
}

// filesOf lists the files of the module in dir. As in OpenTofu, main.tofu takes the place of main.tf.
func (l *loader) filesOf(dir string) []string {
	var paths []string
	for _, e := range l.list(dir) {
		if !e.Type.IsDir() && isConfiguration(e.Name) {
			paths = append(paths, filepath.Join(dir, e.Name))
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		stem, isTerraforms := strings.CutSuffix(strings.TrimSuffix(path, ".json"), ".tf")
		_, hasTwin := slices.BinarySearch(paths, stem+".tofu"+strings.TrimPrefix(path, stem+".tf"))
		return isTerraforms && hasTwin
	})
}

func isOverrideFile(f *file) bool {
	name := strings.TrimSuffix(filepath.Base(f.File), ".json")
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

func (m *module) mergeFiles() {
	var overrides []*hclsyntax.Block
	for _, f := range m.files {
		if isOverrideFile(f) {
			overrides = append(overrides, f.body.Blocks...)
		} else {
			m.blocks = append(m.blocks, f.body.Blocks...)
		}
	}
	for _, over := range overrides {
		i := slices.IndexFunc(m.blocks, func(b *hclsyntax.Block) bool { return b.Type == over.Type && slices.Equal(b.Labels, over.Labels) })
		if i < 0 || over.Type == "locals" { // A later local wins anyway.
			m.blocks = append(m.blocks, over)
			continue
		}
		m.blocks[i] = overriddenBy(m.blocks[i], over)
		m.overridden[m.blocks[i]] = true
	}
}

// overriddenBy returns a block with the attributes of another, whose nested blocks replace all of the same kind.
func overriddenBy(base, over *hclsyntax.Block) *hclsyntax.Block {
	merged, body := *base, *base.Body
	merged.Body, body.Attributes = &body, hclsyntax.Attributes{}
	maps.Copy(body.Attributes, base.Body.Attributes)
	maps.Copy(body.Attributes, over.Body.Attributes)
	body.Blocks = slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool { return len(nestedBlocks(over.Body, kindOf(b))) > 0 })
	body.Blocks = append(body.Blocks, over.Body.Blocks...)
	return &merged
}

// kindOf returns the type of a nested block, or of those that a dynamic one makes.
func kindOf(b *hclsyntax.Block) string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// nestedBlocks returns the blocks of a kind, dynamic ones included.
func nestedBlocks(body *hclsyntax.Body, kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool { return kindOf(b) != kind })
}

func (m *module) declare(block *hclsyntax.Block) {
	switch {
	case block.Type == "locals":
		for name, attribute := range block.Body.Attributes {
			m.locals[name] = attribute.Expr
		}
	case block.Type == "terraform":
		m.provider = m.provider.and(requiredProvider(block))
	case len(block.Labels) != 1:
	case block.Type == "variable":
		m.variables[block.Labels[0]] = block.Body
	case block.Type == "output":
		m.outputs[block.Labels[0]] = block.Body
	case block.Type == "module":
		m.calls[block.Labels[0]] = block
	}
}

// isBroken reports a file with a syntax error, which may declare anything.
func (m *module) isBroken() bool {
	return slices.ContainsFunc(m.files, func(f *file) bool { return f.syntaxError != nil })
}

func isModuleCall(b *hclsyntax.Block) bool { return b.Type == "module" && len(b.Labels) == 1 }

func isRelease(b *hclsyntax.Block) bool {
	if len(b.Labels) != 2 {
		return false
	}
	kind := b.Type + "." + b.Labels[0]
	return kind == "resource.helm_release" || kind == "data.helm_template"
}
