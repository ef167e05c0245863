package terraform

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// plan is what the blocks of one file install if its folder is run as a root module. It is immutable.
type plan struct {
	*configuration
	dependencies
	// releases has the branches of each release. The first one assumes nothing.
	releases [][]*declaration
	byInput  map[tool.Key][]int // the indexes of the releases that need a file
	gaps     []release.Gap      // in the file
	findings []finding.Finding  // in the file
	called   []string           // the folders of the modules that the file calls
	missing  []*hclsyntax.Block // the calls in the file whose local folder does not exist
	lock     providerRange
}

// declaration is one instance of a release's block, with its attributes evaluated.
type declaration struct {
	scope   *scope
	block   *hclsyntax.Block
	address string // empty for the only instance in a root module
	// isAlternative reports that an unknown condition is taken as true or false.
	isAlternative bool

	attributes map[string]*value
	sets       map[string][]assignment // by kind
	inputs     []string                // the files that it takes anything from
	unfollowed *values.Cause           // may be nil
}

// planner makes a plan.
type planner struct {
	*evaluator
	result   *plan
	entry    *hclsyntax.Block // the block of the file that is being expanded
	expanded int              // instances so far
	// switchedOff is the first entry that leads to a block without instances, while no variable file is read.
	switchedOff *hclsyntax.Block
}

func newPlan(r *tool.Reader) *plan {
	l := newLoader(r)
	p := &planner{evaluator: &evaluator{loader: l, reads: &reads{}, shapesInstances: map[string]bool{}}, result: &plan{configuration: l.configuration, dependencies: l.dependencies, lock: anyProvider}}
	p.checkFile(l.parse(r.Path))
	bare := newScope(&module{dir: l.rootDir}, nil)
	mayInstall := func(b *hclsyntax.Block) bool { return isRelease(b) || (isModuleCall(b) && l.mayInstall(bare, b)) }
	if !slices.ContainsFunc(l.parse(r.Path).body.Blocks, mayInstall) || l.module(l.rootDir) == nil {
		p.result.configuration = nil // Nothing needs the texts any more.
		return p.result
	}
	root := l.module(l.rootDir)
	p.result.lock = lockedProvider(l.parse(filepath.Join(l.rootDir, ".terraform.lock.hcl")))
	for _, given := range l.runs(root) {
		s := newScope(root, given)
		for _, block := range root.blocks {
			if block.Range().Filename == r.Path {
				p.entry = block
				p.expand(s, block)
			}
		}
	}
	p.indexInputs()
	if len(p.result.releases) == 0 && p.switchedOff != nil {
		p.entry = p.switchedOff
		p.notFollowed(offByDefault)
	}
	return p.result
}

// notFollowed records a gap on the block of the file that leads to it.
func (p *planner) notFollowed(cause *values.Cause) {
	gap := release.Gap{Span: spanOf(p.entry.DefRange()), Cause: cause}
	if n := len(p.result.gaps); n == 0 || p.result.gaps[n-1].Span != gap.Span || p.result.gaps[n-1].Cause != cause {
		p.result.gaps = append(p.result.gaps, gap)
	}
}

// expand adds the releases of a block.
func (p *planner) expand(s *scope, block *hclsyntax.Block) {
	if isRelease(block) {
		p.eachInstance(s, block, func(i instance) { p.declare(block, i) })
	} else if isModuleCall(block) && p.mayInstall(s, block) {
		p.eachInstance(s, block, func(i instance) { p.enter(s, block, i) })
	}
}

func (p *planner) eachInstance(s *scope, block *hclsyntax.Block, visit func(instance)) {
	if p.expanded > maxInstances {
		p.notFollowed(tooManyInstances)
		return
	}
	outer := p.assumed
	defer func() { p.assumed = outer }()
	p.releaseStep = p.fileSteps
	all, whyNotAll := p.possibleInstances(block, s)
	if whyNotAll != nil && slices.Contains([]*values.Cause{tooManyInstances, tooManySteps, tooLarge}, whyNotAll.cause) {
		p.notFollowed(whyNotAll.cause)
	}
	if len(all) == 0 && len(s.inputs.files) == 0 && p.dependsOnDefaults(s, block) {
		p.switchedOff = cmp.Or(p.switchedOff, p.entry)
	}
	for _, i := range all {
		if p.expanded++; p.expanded > maxInstances {
			p.notFollowed(tooManyInstances)
			return
		}
		p.assumed = i.assumed
		visit(i)
	}
}

// dependsOnDefaults reports whether the instances of a block depend on a variable of the root module.
func (p *planner) dependsOnDefaults(s *scope, block *hclsyntax.Block) bool {
	return p.track(func() { p.instances(block, s) }).rootDefault
}

// enter adds the releases of one instance of a module call.
func (p *planner) enter(s *scope, call *hclsyntax.Block, i instance) {
	m := p.calledModule(s, call)
	switch {
	case m == nil:
		p.notFollowed(moduleCall)
		return
	case len(s.chain()) > maxCallDepth:
		p.notFollowed(tooDeepCalls)
		return
	case !s.canCall(m): // The cycle is reported on its own line.
		return
	case m.isBroken():
		p.notFollowed(release.SyntaxError)
	}
	inner := s.callee(m, call, i)
	for _, block := range m.blocks {
		p.expand(inner, block)
	}
}

// evaluatedAttributes are those of a release that matter to its chart, its values or its upgrade, apart from the set entries.
var evaluatedAttributes = []string{
	"name", "namespace", "chart", "repository", "version", "kube_version", "api_versions",
	"values", "reuse_values", "postrender", "set_wo_revision", "force_update",
}

func (p *planner) declare(block *hclsyntax.Block, i instance) {
	address := i.env.address
	if i.suffix != "" {
		address = joinNames(address, strings.Join(block.Labels, ".")+i.suffix)
	}
	var branches []*declaration
	complete := p.eachBranch(func(b branch) {
		p.releaseStep = p.fileSteps
		d := &declaration{scope: i.env.scope, block: block, address: address, isAlternative: b.isAlternative, attributes: map[string]*value{}, sets: map[string][]assignment{}}
		for _, name := range evaluatedAttributes {
			if e := attribute(block.Body, name); e != nil {
				d.attributes[name] = p.eval(e, i.env)
			}
		}
		if blocks := nestedBlocks(block.Body, "postrender"); len(blocks) > 0 {
			d.attributes["postrender"] = p.anyOf(blocks, i.env)
		}
		for _, kind := range setKinds {
			d.sets[kind] = p.assignments(block.Body, kind, i.env)
		}
		p.reads.addFile(block.Range().Filename)
		d.inputs = slices.Sorted(maps.Keys(p.reads.files))
		branches = append(branches, d)
	})
	if !complete {
		branches[0].unfollowed = tooManyBranches
	}
	p.result.releases = append(p.result.releases, branches)
}

// anyOf returns null if some nested blocks are all dynamic and make none, and otherwise an unknown value.
func (ev *evaluator) anyOf(blocks []*hclsyntax.Block, in env) *value {
	for _, b := range blocks {
		if e := attribute(b.Body, "for_each"); b.Type != "dynamic" || e == nil || len(ev.eval(e, in).contents()) > 0 {
			return unknown(spanOf(b.DefRange()), unknownExpression)
		}
	}
	return null(source.Span{})
}
