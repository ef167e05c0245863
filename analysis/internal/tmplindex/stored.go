package tmplindex

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
)

// Storage says where an index is kept between runs. The zero value keeps none.
type Storage struct {
	Disk *diskcache.Cache
	// MayHoldValues is asked about each file outside templates/ that may reach tpl. If so, the index is not kept.
	MayHoldValues func(name string) bool
}

// entry returns the place of the program's base table in the disk cache. No defaults go into that table.
func (p *program) entry(disk *diskcache.Cache) *diskcache.Entry {
	return disk.Entry("index", func(add func(...[]byte)) {
		for _, u := range p.units {
			add(fmt.Appendf(nil, "%q %q %t %t %#v", u.dir, u.values, u.library, u.missing, u.dependency))
		}
		for _, f := range p.files() {
			add([]byte(f.name), f.text)
		}
	})
}

// files lists all that an index may refer to.
func (p *program) files() []*file {
	all := append([]*file{}, p.templates...)
	for _, u := range p.units {
		all = append(append(all, u.manifest), u.files...)
	}
	return all
}

// A coder takes a base table to the disk cache or from it, with what its program has learnt from the
// templates. The rest of the program is made from the chart each time, and only referred to.
type coder struct {
	*diskcache.Codec
	files     diskcache.Shared[file]
	units     diskcache.Shared[unit]
	guards    diskcache.Shared[guard]
	stages    diskcache.Shared[stage]
	scopes    diskcache.Shared[scope]
	conds     diskcache.Shared[cond]
	dicts     diskcache.Shared[dict]
	lists     diskcache.Shared[list]
	encodings diskcache.Shared[encoding]
	groups    diskcache.Shared[fileGroup]

	allScopes []*scope
}

func (p *program) code(codec *diskcache.Codec, base *table) {
	c := &coder{Codec: codec}
	for _, f := range p.files() {
		c.files.Add(f)
	}
	for _, u := range p.units {
		c.units.Add(u)
		c.addContext(u.context)
	}
	for _, f := range p.templates {
		codeOutline(codec, &f.outline)
	}
	diskcache.Map(codec, &p.defines, c.fileList)
	c.fileList(&p.broken)
	c.Bools(&p.incomplete, &p.memory.wanted)
	diskcache.Map(codec, &p.memory.stored, c.value)
	c.table(base)
	if c.Reading {
		renewIDs(p, c.allScopes)
	}
}

func (c *coder) addContext(context *dict) {
	c.dicts.Add(context)
	for _, f := range context.fields {
		switch val := f.value.atoms[0].val.(type) {
		case *dict:
			c.dicts.Add(val)
		case *fileGroup:
			c.groups.Add(val)
		}
	}
}

// renewIDs gives the scopes the IDs that equal ones get in this process. One that is too large for that stays unlike all others.
func renewIDs(p *program, scopes []*scope) {
	in := newInterp(p, nil)
	for _, s := range scopes {
		in.steps = stepsPerRun
		if id := in.scopeID(s.dot, s.top); !in.exhausted() {
			s.id = id
		}
	}
}
