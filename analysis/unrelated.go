package analysis

// IsUnrelated reports whether a file plainly holds neither values nor releases nor a part of a chart, as an image
// or a program does. That takes no render, and the file may have any size.
func (s *Snapshot) IsUnrelated(path string) bool {
	s.workspace.scan()
	return s.workspace.loader.Finder.IsUnrelated(s.checked.Files, path)
}
