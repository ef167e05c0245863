package tmplindex

// A frame holds what one template did with one argument. Callers that pass the same argument share it.
type frame struct {
	facts    []fact
	calls    []call
	aliases  []alias
	writes   []write
	tpls     []tplCall
	literals []literalText
	numbers  []numberUse
	merged   []mergeOperand
	choices  []choice

	output   value
	started  int  // the clock at its start
	running  bool // it has not returned yet
	recursed bool // it was called while running
	impure   bool // it changed a dict of its caller's
}

// A literalText is template text from the chart that went where it cannot be followed.
type literalText struct {
	file *file
	to   destination
}

type call struct {
	callee *frame
	guards *guard
	site   site
	to     destination
}

// depth says how much of a value matters to a read.
type depth uint8

const (
	mention  depth = iota // only that the path can be followed
	shallow               // its type, its emptiness, or it as a scalar
	escaping              // all of it
)

// A fact is one step of a read. The facts of one path and site add up to a [Read].
type fact struct {
	path   path
	site   site
	at     site // the command that was running
	use    Use
	depth  depth
	to     destination
	pipe   *stage
	guards *guard
	scope  *scope // for Templated: the context that tpl was given
}

// An alias says that what lies at from also turns up at to.
type alias struct {
	from, to path
	reach    reach
}

type reach uint8

const (
	direct    reach = iota
	keysOnly        // only the keys of from turn up
	nested          // only the keys of maps inside from turn up
	filesOnly       // nothing turns up, but from decides what lies at to
)

// below returns the reach of what lies under a key of something that has reach r.
func (r reach) below() reach {
	switch r {
	case nested:
		return keysOnly
	case keysOnly:
		return direct
	}
	return r
}

// minDepth returns how far below from a value must lie to turn up.
func (r reach) minDepth() int {
	switch r {
	case nested:
		return 2
	case keysOnly:
		return 1
	}
	return 0
}

// A write is a change to what lies at a path, or to a copy of it.
type write struct {
	path   path
	copied bool
	// incidental says that it happens only if two maps that are merged into a third have a map under the same key.
	incidental bool
}

// A mergeOperand is a value that a file hands to merge.
type mergeOperand struct {
	path path
	file *file
}

// A tplCall is a call of tpl on text of unknown origin.
type tplCall struct {
	scope *scope
	site  site
	to    destination
}

// note records a use of a, if it refers to a path.
func (in *interp) note(a atom, use Use, d depth) { in.noteIn(nil, a, use, d) }

func (in *interp) noteIn(s *scope, a atom, use Use, d depth) {
	if a.path == "" {
		return
	}
	in.spend(1)
	if a.site.file == nil {
		a.site = in.at
	}
	if a.kind == derived || a.vague {
		d = mention // how much of it matters was noted before
	}
	if a.vague {
		a.use, a.pipe, use = 0, nil, use&Templated // the use may be of anything below
	}
	f := fact{path: a.path, site: a.site, at: in.at, use: a.use | use, depth: d, to: in.destination(), pipe: a.pipe, guards: in.guards, scope: s}
	if a.use&Templated != 0 {
		f.to &^= toRewrite // its actions have run
	}
	if n := len(in.frame.facts); n > 0 {
		last := &in.frame.facts[n-1]
		if f.continues(last) {
			f.use, f.depth, f.guards = f.use|last.use, max(d, last.depth), last.guards
			f.to |= last.to &^ notPrinted
			*last = f
			return
		}
	}
	in.frame.facts = append(in.frame.facts, f)
}

// continues reports whether f is a later step of the same pipeline as last, so that one fact can stand for both.
func (f *fact) continues(last *fact) bool {
	sameRead := last.site == f.site && last.path == f.path
	if !sameRead || last.scope != nil {
		return false
	}
	return last.pipe.len() <= f.pipe.len() && last.at.sameLine(f.at)
}
