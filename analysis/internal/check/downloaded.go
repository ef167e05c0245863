package check

import (
	"fmt"
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// withoutDownloadedFiles turns the findings in the files of a downloaded Git repository into findings about the
// release, as nobody checks or edits those files here. Mere remarks on them are dropped.
func (s *Snapshot) withoutDownloadedFiles(findings []finding.Finding) (kept []finding.Finding) {
	for _, f := range findings {
		switch {
		case !s.IsDownloaded(f.File):
			kept = append(kept, f)
		case f.Cause != nil:
			f.Span, f.Harmless, f.Layer, f.Suggestions = source.Span{}, source.Span{}, nil, nil
			kept = append(kept, f)
		case f.Severity <= finding.Warning && !f.Unanimous:
			text, _ := s.Text(f.File) // It has just been read.
			kept = append(kept, finding.Finding{
				Code: f.Code, Severity: f.Severity, Path: f.Path, BeforeCluster: f.BeforeCluster,
				Message: fmt.Sprintf("in line %d of the downloaded %s: %s", source.LineNumber(text, f.Start), filepath.Base(f.File), f.Message),
				Related: append([]finding.Related{{Span: f.Span, Message: "written here"}}, f.Related...),
			})
		}
	}
	return kept
}
