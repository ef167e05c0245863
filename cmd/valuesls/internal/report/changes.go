package report

import (
	"github.com/valuesls/valuesls/analysis"
)

// Changes is the output of the diff command. Its exported fields are the JSON format.
type Changes struct {
	Version  int             `json:"version"`
	Since    string          `json:"since"`
	Releases []releaseChange `json:"releases"`
}

type releaseChange struct {
	Name        string         `json:"name"`
	Namespace   string         `json:"namespace"`
	Instance    string         `json:"instance"`
	Path        string         `json:"path"`
	Line        int            `json:"line,omitempty"`
	Change      string         `json:"change"`
	ChartBefore string         `json:"chartBefore,omitempty"`
	ChartAfter  string         `json:"chartAfter,omitempty"`
	Objects     []objectChange `json:"objects"`
	NotCompared []string       `json:"notCompared"`
}

type objectChange struct {
	Kind      string        `json:"kind"`
	Namespace string        `json:"namespace,omitempty"`
	Name      string        `json:"name"`
	Change    string        `json:"change"`
	Fields    []fieldChange `json:"fields"`
}

type fieldChange struct {
	Field  string        `json:"field"`
	Before any           `json:"before,omitzero"`
	After  any           `json:"after,omitzero"`
	Order  bool          `json:"order,omitempty"`
	Minor  string        `json:"minor,omitempty"`
	Causes []changeCause `json:"causes"`

	beforeYAML, afterYAML string
	lines                 []string
}

type changeCause struct {
	Kind    string `json:"kind"`
	Key     string `json:"key,omitempty"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Removed bool   `json:"removed,omitempty"`
}

// NewChanges returns the report on what differs since a revision.
func NewChanges(diffs []analysis.ReleaseDiff, since string, l *Locator) *Changes {
	c := &Changes{Version: 1, Since: since, Releases: []releaseChange{}}
	for _, d := range diffs {
		r := releaseChange{
			Name: d.Name, Namespace: d.Namespace, Instance: d.Instance, Path: l.name(d.Path), Line: d.Line, Change: d.Change,
			ChartBefore: d.ChartWas, ChartAfter: d.Chart, Objects: []objectChange{}, NotCompared: append([]string{}, d.NotCompared...),
		}
		for _, o := range d.Objects {
			object := objectChange{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Change: o.Change}
			for _, f := range o.Fields {
				object.Fields = append(object.Fields, newFieldChange(f, l))
			}
			r.Objects = append(r.Objects, object)
		}
		c.Releases = append(c.Releases, r)
	}
	return c
}

func newFieldChange(f analysis.FieldDiff, l *Locator) fieldChange {
	field := fieldChange{
		Field: f.Name, Before: f.Was, After: f.Now, Order: f.IsOrder, Minor: f.Minor, Causes: []changeCause{},
		beforeYAML: f.WasYAML, afterYAML: f.NowYAML, lines: f.Lines,
	}
	for _, cause := range f.Causes {
		field.Causes = append(field.Causes, changeCause{cause.Kind, cause.Key, l.name(cause.Path), cause.Line, cause.Removed})
	}
	return field
}

// JSON returns the changes for scripts.
func (c *Changes) JSON() string { return encode(c) }
