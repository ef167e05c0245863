package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

const (
	required  = "is required"
	aDuration = "a duration such as 30s, 5m or 1h30m"
	// alphanumericEnds finishes the description of most kinds of name.
	alphanumericEnds = ", and start and end with a letter or digit"
)

// rewordings replace the messages that hold regular expressions, jargon or the
// value itself. The first whose pattern is found replaces the whole message.
var rewordings = [][2]string{
	{`RFC 1123 subdomain`, "must hold only lower-case letters, digits, '-' and '.'" + alphanumericEnds},
	{`RFC 1123 label`, "must hold only lower-case letters, digits and '-'" + alphanumericEnds},
	{`DNS-1035 label`, "must hold only lower-case letters, digits and '-', start with a letter and end with a letter or digit"},
	{`wildcard DNS-1123`, "must be a DNS name in lower case, in which only the first label may be '*'"},
	{`^a valid label must`, "must hold only letters, digits, '-', '_' and '.'" + alphanumericEnds},
	{`^name part must be no more than (\d+)`, "must have a name of at most $1 characters after any prefix"},
	{`^(name|prefix) part|^a (qualified name|valid label key)`, "must have a name of letters, digits, '-', '_' and '.', with an optional prefix such as example.com/"},
	{`^a valid config key`, "must have a name of letters, digits, '-', '_' and '.'"},
	{`^a valid environment variable name`, "must be a name of printable ASCII characters other than '='"},
	{`^a valid HTTP header`, "must be a header name of letters, digits and '-'"},
	{`^a valid percent string`, "must be a whole number, or a percentage such as 25%"},
	{`^must contain only alpha-numeric characters \(a-z`, "must be a port number, or a port name of lower-case letters, digits and '-'"},
	{`^must contain at least one letter`, "must be a port number, or a port name with a letter in it"},
	{`^(must be a valid IP address|must be a valid CIDR)`, "$1"},
	{`^(must be between \S+ and \S+), inclusive`, "$1"},
	{`^(?:must be no|may not be) more than (\d+) (?:characters|bytes)`, "must be at most $1 characters long"},
	{`^must be less than or equal to (\S+) limit of (\S+)`, "must not be above the $1 limit of $2"},
	{`^must be equal to (\S+) limit of (\S+)`, "must equal the $1 limit of $2"},
	{`^(min|default|default request) value \S+ is greater than (.*) value`, "conflicts with another bound: the $1 is above the $2"},
	{`^Limit must be set`, "must have a limit for each resource that cannot be overcommitted"},
	{"^`selector` does not match template", "must match the selector"},
	{"^`selector` not auto-generated", "may be set only when manualSelector is true"},
	{`^minAvailable and maxUnavailable`, "may have only one of minAvailable and maxUnavailable"},
	{`^name or generateName is required|^valid values:`, required},
	{`^at least 1 access mode`, "must list at least one access mode"},
	{`^(?:resource rules must supply|verbs must contain) at least one`, "must not be empty"},
	{`^(?:either )?(\S+ or \S+) must be specified$`, "must have $1"},
	{`^(port name or number|resource or service backend) is required`, "must have a $1"},
	{`^empty selector is invalid`, "must select at least one label"},
	{`^supported values: "storage"`, "must have storage as its only entry"},
	{`^may only be set for externally-accessible`, "may only be set when type is NodePort or LoadBalancer, or with externalIPs"},
	{`^operator must be Exists when`, "must be Exists when key is empty"},
	{"^value must be empty when `operator`", "must be empty when operator is Exists"},
	{"^effect must be 'NoExecute'", "must be NoExecute when tolerationSeconds is set"},
	{`^ratio \S+ is less than 1`, "must be at least 1"},
	{`^ratio \S+ is greater than`, "must not be above max divided by min"},
	{`^only divisor's values .* (\S+) resource`, "must be a unit of $1, such as 1"},
	{`^will not able to create pod`, "must be short and plain enough to begin the host names of its pods"},
	{`^(apiVersion must specify API group|unexpected GroupVersion)`, "must be a group and version, such as apps/v1"},
	{`must be a valid resource quantity$`, "must not be negative"},
	{`^must be a number between 0 and 0777`, "must be a file mode between 0 and 0777 in octal, which is 511 in decimal"},
	{`^not a valid selector operator`, "must be a selector operator"},
	{`^unknown time zone|^timeZone must be`, "must be a time zone such as Europe/Berlin"},
	{`^(invalid character|unexpected end of JSON|json: )`, "must be a JSON object"},
	{`^(expected exactly 5 fields|provided bad location|failed to parse|end of range|beginning of range|too many (hyphens|slashes)|unrecognized descriptor|step of range|negative number|invalid schedule format)`, "must be a cron schedule of five fields, such as 0 3 * * *"},
	{`^(?:error converting fieldPath|field label not supported)`, "must be a field of the pod that the downward API offers"},
	{`^must have at most (\d+) characters and match regex`, "must be the name of a kernel parameter, such as net.core.somaxconn"},
	{`^PVC name "`, "must be short and plain enough to end the name of its PersistentVolumeClaim"},
	{`^must be the same as serviceAccountName`, "must be the same as serviceAccountName"},
	{`^may not be unspecified`, "must not be the unspecified address"},
	{`is disallowed from being an owner$`, "names a kind that cannot be an owner"},
	{`^can only use minDomains`, "may only be set when whenUnsatisfiable is DoNotSchedule"},
	{`^error parsing succeededIndexes`, "must list indexes below completions in rising order, such as 1,3-5"},
	{`^only "(\w+)" is supported (when .*)`, "must be $1 $2"},

	// The OpenAPI validator of custom resources.
	{`in body should be greater than or equal to (\S+)`, "must be at least $1"},
	{`in body should be less than or equal to (\S+)`, "must be at most $1"},
	{`in body should be at least 1 chars`, "must not be empty"},
	{`in body should be at least (\d+) chars`, "must be at least $1 characters long"},
	{`in body must be of type int|must be of type \w+ with format`, "is out of range"},
	{`in body must be of type ([\w-]+)`, "must be in the $1 format"},
	{`in body should (.*)`, "must $1"},
	{`must validate one and only one schema`, "must have exactly one of the forms that its CRD allows"},
	{`must validate (at least one|all the) schema|must not validate the schema`, "does not have a form that its CRD allows"},
	{`^failed rule:`, "breaks a rule of its CRD"},
	{`cost (limit|budget)|exceeds limit`, "is too large for the rules of its CRD to be evaluated"},
	{`evaluating rule:|macro signature for rule:`, "cannot be evaluated by a rule of its CRD"},
}

var rewordingRegexps = sync.OnceValue(func() []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(rewordings))
	for i, pair := range rewordings {
		compiled[i] = regexp.MustCompile(pair[0])
	}
	return compiled
})

// reword turns an error into the end of a sentence about the value got, which it does not repeat.
func reword(err *field.Error, got any) string {
	if pattern := failedPattern.FindStringSubmatch(err.Detail); pattern != nil {
		return patternDetail(pattern[1])
	}
	for i, re := range rewordingRegexps() {
		if match := re.FindStringSubmatchIndex(err.Detail); match != nil {
			return tidy(string(re.ExpandString(nil, rewordings[i][1], err.Detail, match)))
		}
	}
	if err.Detail == "" {
		return defaultDetail(err, got)
	}
	detail := err.Detail
	if err.Origin != celOrigin { // a rule's message is the CRD's own text
		detail = withoutValues(detail, got)
	}
	detail = tidy(detail)
	switch verb, _, _ := strings.Cut(detail, " "); {
	case slices.Contains([]string{"must", "may", "cannot", "can", "is", "has", "does", "requires", "should"}, verb):
		return detail
	case err.Type == field.ErrorTypeRequired && got == nil && err.Origin != celOrigin:
		return required
	}
	return "is refused: " + detail
}

// defaultDetail describes an error that comes without a message.
func defaultDetail(err *field.Error, got any) string {
	switch err.Type {
	case field.ErrorTypeRequired:
		if values.Truthy(got) {
			return "is incomplete"
		}
		return required
	case field.ErrorTypeDuplicate:
		return "repeats an earlier entry"
	case field.ErrorTypeNotFound:
		if strings.Contains(err.Field, ".volume") {
			return "names no volume of the pod"
		}
		return "names something that does not exist"
	case field.ErrorTypeForbidden:
		return "is not allowed here"
	}
	return "is not valid"
}

var parenthesis = lazyregexp.New(`,? \((e\.g|regex used).*$`)

// tidy removes examples, regular expressions and markup from a message, and shortens its comparisons.
func tidy(message string) string {
	message = parenthesis.ReplaceAllString(strings.Join(strings.Fields(message), " "), "")
	message = strings.NewReplacer("`", "", "greater than or equal to", "at least", "less than or equal to", "at most").Replace(message)
	return strings.TrimSuffix(message, ".")
}

var quotedValue = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)

// withoutValues takes the user's strings, which may be secrets, out of a message about got.
// Kubernetes puts those in double quotes, and its own constants in single quotes or backticks.
func withoutValues(message string, got any) string {
	text, _ := got.(string)
	message = quotedValue.ReplaceAllStringFunc(message, func(quoted string) string {
		if quoted == strconv.Quote(text) {
			return "the value"
		}
		return `"..."`
	})
	// Without quotes, a short word is more likely part of the sentence.
	isShortWord := len(text) < 8 && !strings.ContainsFunc(text, unicode.IsDigit)
	if isShortWord || len(text) < 4 {
		return message
	}
	return strings.ReplaceAll(message, text, "the value")
}

// patternDetail describes a CRD's pattern by what it accepts.
func patternDetail(pattern string) string {
	re, err := regexp.Compile(pattern)
	switch {
	case err != nil || re.MatchString("word"): // too wide for the samples below to say anything
	case re.MatchString("30s") && re.MatchString("5m") && re.MatchString("1h30m"):
		return "must be " + aDuration
	case re.MatchString("512MB") && re.MatchString("10GiB"):
		return "must be a size such as 100MB or 4GiB"
	case re.MatchString("https://example.com/") && !re.MatchString("example.com"):
		return "must be a URL that starts with https://"
	}
	return "does not match the pattern that its CRD sets"
}

// oneOf lists the choices: "must be a, b or c".
func oneOf(choices []any) string {
	const most = 12
	words := make([]string, 0, most+1)
	for _, choice := range choices[:min(len(choices), most)] {
		words = append(words, fmt.Sprint(choice))
	}
	if len(choices) > most {
		words = append(words, fmt.Sprintf("%d more", len(choices)-most))
	}
	last := len(words) - 1
	if last == 0 {
		return "must be " + words[0]
	}
	return "must be " + strings.Join(words[:last], ", ") + " or " + words[last]
}

// joinDetails joins two details about one value. Further ones show once those are fixed.
func joinDetails(first, second string) string {
	const separator = "; it "
	if first == second || strings.Contains(first, separator) || len(first)+len(second) > 140 {
		return first
	}
	return first + separator + second
}
