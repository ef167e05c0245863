// Package rules holds the rules, each in the file that is named after its code.
// Their cases lie in testdata/rules, and docs/rules.md is made from both.
package rules

import "github.com/valuesls/valuesls/analysis/internal/check"

// Group is a section of the manual.
type Group struct {
	Title, Intro string
	Rules        []*check.Rule
}

// Groups lists every rule. They run in this order, as far as their needs and YieldsTo allow.
var Groups = []Group{
	{
		Title: "Values that are refused",
		Rules: []*check.Rule{
			yamlSyntax, needsString, needsNumber, needsInteger, needsBoolean, numberKind, wrongShape, invalidQuantity,
			invalidChoice, invalidValue, unknownField, missingValue, conflictingValues, repeatedEntry, unservedAPI,
			kubeVersion, chartRefuses, templateError, brokenManifest,
		},
	},
	{
		Title: "Values that install, but not as written",
		Intro: "valuesls reports these only where a render shows that they change what is deployed.",
		Rules: []*check.Rule{
			unreadKey, retypedScalar, decimalMode, truthyString, swallowedValue, lostQuotes, foreignTemplate, literalTemplate,
			shadowedValue, oddQuantity, duplicateKey, extraDocument, mergeKey, notNull, keptNull, keptDefault,
		},
	},
	{
		Title: "Values that install, and then fail",
		Intro: "valuesls finds these in the rendered objects, and reports one only on a value of yours without which it is gone.",
		Rules: []*check.Rule{
			unknownPort, unmatchedSelector, misspeltName, missingKey, missingRequest, invalidImage, rootUser, repeatedVariable,
			versionedGroup, joinedArgument, missingSelector, scrapeTimeout, regexPath, guaranteeAboveLimit,
		},
	},
	{
		Title: "Upgrades",
		Intro: "These compare a release with a Git revision, which is taken to be installed. [Reviewing a change](review.md) says when they run.",
		Rules: []*check.Rule{refusedUpdate, lostClaim, droppedKey},
	},
	{
		Title: "Values that have no effect",
		Rules: []*check.Rule{unreadOverride, unknownMode, respeltKey, misindentedKey, repeatedAnchor, switchedOff},
	},
	{
		Title: "Text in another language",
		Intro: "Helm and Kubernetes take these as plain strings. The program that reads them does not.",
		Rules: []*check.Rule{embeddedSyntax, defaultDataSources},
	},
	{
		Title: "Values that work by luck, and style",
		Rules: []*check.Rule{looseNumber, bareQuantity, featureGate},
	},
	{
		Title: "For a chart's authors",
		Rules: []*check.Rule{fragileNumber, misspeltRead, unusedDefault},
	},
	{
		Title: "Deploy tools and settings",
		Intro: "[Deploy tools](deploy-tools.md) says how the files of each tool are read.",
		Rules: []*check.Rule{setSyntax, hostSyntax, ignoredValues, unreadEnvironmentValue, unrenderedTemplate, invalidConfig},
	},
	{
		Title: "What went unchecked",
		Intro: "A file with one of these findings is never counted as checked.",
		Rules: []*check.Rule{noChart, missingChart, missingDependency, missingFile, missingCRD, unknownValue, uncheckedSchema, uncheckedUpgrade, chartError, limitReached},
	},
}

// All returns the rules of all groups.
func All() (all []*check.Rule) {
	for _, group := range Groups {
		all = append(all, group.Rules...)
	}
	return all
}
