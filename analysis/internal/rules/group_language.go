package rules

import "github.com/valuesls/valuesls/analysis/internal/check"

var languageGroup = Group{
	Title: "Text in another language",
	Intro: "Helm and Kubernetes take these as plain strings. The program that reads them does not.",
	Rules: []*check.Rule{embeddedSyntax, defaultDataSources},
}
