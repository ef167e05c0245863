package check

// SkipsTemplates reports whether some templates fail, and so are left out of every experiment. It needs manifests.
func (p *Pass) SkipsTemplates() bool { return p.diagnosis.Baseline.SkipsTemplates() }
