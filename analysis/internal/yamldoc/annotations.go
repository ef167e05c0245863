package yamldoc

import (
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var namingAnnotation = lazyregexp.New(`^#+\s*(?:@(?:param|extra|skip) +(\S+)|([\w.\-/"\[\]]+) +--(?:\s|$))`)

// AnnotatedPaths returns where comments name the key that they document, as Bitnami's and helm-docs' annotations do.
func (f *File) AnnotatedPaths() (paths []source.Range) {
	for _, comment := range f.Comments {
		start := comment.Range.Start
		if m := namingAnnotation.FindSubmatchIndex(f.Text[start:comment.Range.End]); m != nil {
			paths = append(paths, source.Range{Start: start + max(m[2], m[4]), End: start + max(m[3], m[5])})
		}
	}
	return paths
}
