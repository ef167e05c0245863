package rules

import "github.com/valuesls/valuesls/analysis/internal/check"

var effectGroup = Group{
	Title: "Values that have no effect",
	Rules: []*check.Rule{unreadOverride, unknownMode, respeltKey, misindentedKey, repeatedAnchor, switchedOff},
}
