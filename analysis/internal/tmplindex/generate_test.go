package tmplindex_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// grammar derives templates that nearly always render, over values in which
// s and t are strings, f and g booleans, m and n maps, and l a list of maps.
// What goes into a map is copied first, as printing a cycle would end the process.
var grammar = map[string][]string{
	"body": {`<action>`, `<action><action>`, `<action> <body>`},
	"action": {
		`{{ <text> }}`, `{{ <text> }}`, `{{ <bool> }}`, `{{ $s }}`, `{{ $m.<s> }}`, `{{ $d.<s> }}`, `{{ ($d.<m>).<s> }}`,
		`{{ if <test> }}<body>{{ end }}`,
		`{{ if <test> }}<body>{{ else }}<body>{{ end }}`,
		`{{ with <map> }}{{ .<s> }}<body>{{ else }}<body>{{ end }}`,
		`{{ range <list> }}{{ .<s> }}<body>{{ end }}`,
		`{{ range $i, $m := <list> }}<body>{{ if <test> }}{{ break }}{{ end }}<body>{{ end }}`,
		`{{ range $k, $v := <map> }}{{ $k }}{{ if kindIs "map" $v }}{{ $v.<s> }}{{ end }}{{ end }}`,
		`{{ range list "m" "n" }}{{ $m = index $m . | default dict }}{{ if <test> }}{{ continue }}{{ end }}<body>{{ end }}`,
		`{{ $m = <map> }}`, `{{ $m := <map> }}`, `{{ $s = <text> }}`, `{{ $k = <key> }}`, `{{ $l = <list> }}`,
		`{{ $_ := set $d <key> <text> }}`, `{{ $_ := set $d "<m>" (deepCopy <map>) }}`, `{{ $_ := merge $d (deepCopy <map>) }}`,
		`{{ <change> }}`, `{{ if <bool> }}{{ <change> }}{{ end }}`,
	},
	"change": {
		`$_ := set <map> <key> <text>`, `$_ := unset <map> <key>`, `$_ := set <map> "<m>" (deepCopy <map>)`,
		`$_ := mergeOverwrite <map> (deepCopy <map>)`, `$_ := set $c "<s>" <text>`, `$_ := set $c "<m>" (deepCopy <map>)`,
		`$_ := set $c "key" <key>`, `include "setter" (dict "map" <map> "text" <text>)`,
	},
	"map": {
		`$c.Values.<m>`, `$c.Values.<m>.<m>`, `$c.Values.global`, `$m`, `$m`, `$d`,
		`(<map>.<m> | default dict)`, `($c.<m> | default dict)`, `(dig "<m>" dict <map>)`, `(first <list> | default dict)`,
		`(dict <key> <text> "<m>" <map>)`, `(pick <map> <key> "<m>")`, `(omit <map> <key>)`, `(deepCopy <map>)`,
		`(merge (dict) <map> (deepCopy <map>))`, `(mergeOverwrite (deepCopy <map>) (deepCopy <map>))`,
		`(ternary <map> <map> <bool>)`, `(default <map> <map>)`, `(or <map> <map>)`, `(toYaml <map> | fromYaml)`,
		`(include "either" (list <bool> <map> <map>) | fromJson)`,
	},
	"list": {
		`$c.Values.l`, `$l`, `(list <map> <map>)`, `(<map>.l | default list)`, `(append <list> <map>)`, `(concat <list> <list>)`,
		`(reverse <list>)`, `(uniq <list>)`, `(compact <list>)`, `(pluck "<m>" <map> <map>)`,
	},
	"text": {
		`$c.Values.<s>`, `$s`, `"x"`, `(toString <map>.<s>)`, `(toString $c.<s>)`, `(get <map> <key> | toString)`, `(index <map> <key> | quote)`,
		`(printf "%s-%v" <text> <bool>)`, `(default <text> <text>)`, `(upper <key>)`, `(toJson <map>)`, `(len <map> | toString)`,
		`(keys <map> | sortAlpha | join ",")`, `(tpl <text> $c)`, `(tpl $c.Values.template $c)`, `(tpl "{{ .<s> }}" <map>)`,
		`(tpl ($c.Files.Get "file.txt") $c)`, `(include "<helper>" (dict "c" $c "m" <map> "k" <key>))`,
		`(tpl <rewritten> $c)`,
	},
	"rewritten": {
		`(replace "KEY" <key> $c.Values.pattern)`, `($c.Files.Get "pattern.txt" | replace "KEY" <key>)`,
		`(regexReplaceAll "K.Y" "{{ .Values.<m>.KEY }}" <key>)`, `(b64dec $c.Values.encoded)`, `(printf $c.Values.format <key>)`,
		`(include "wrap" <rewritten>)`, `(include "rewrite" (list $c <key>))`,
	},
	"key": {
		`"<s>"`, `"<s>"`, `$k`, `(ternary "s" "t" <bool>)`, `(lower "T")`, `$c.Values.key`, `($c.key | default "s")`,
		`(include "key" <bool>)`, `(splitList "." "s.t" | last)`,
	},
	"bool": {
		`$c.Values.<f>`, `(not <test>)`, `(eq <map>.<f> true)`, `(hasKey <map> <key>)`, `(eq <key> "s")`, `(contains "!" <text>)`,
		`(and <bool> <bool>)`, `(or <bool> <bool>)`, `true`,
	},
	"test":   {`<bool>`, `<map>.<f>`, `<map>`, `<list>`, `<text>`, `(and <test> <test>)`, `(or <test> <test>)`},
	"s":      {"s", "t"},
	"f":      {"f", "g"},
	"m":      {"m", "n"},
	"helper": {"h0", "h1"},
}

var symbolPattern = regexp.MustCompile(`<[a-z]+>`)

type generator struct {
	*rand.Rand
	inHelper bool
}

func (g generator) expand(text string, depth int) string {
	return symbolPattern.ReplaceAllStringFunc(text, func(symbol string) string {
		name := symbol[1 : len(symbol)-1]
		rules := grammar[name]
		if name == "helper" && g.inHelper {
			return "leaf"
		}
		if depth <= 0 && len(rules) > 2 {
			rules = rules[:2] // which lead to an end soonest
		}
		return g.expand(rules[g.IntN(len(rules))], depth-1)
	})
}

func (g generator) template() string {
	const start = `{{ $c := . }}{{ $m := .Values.m }}{{ $k := "s" }}`
	return start + g.rest()
}

func (g generator) helper(name string) string {
	g.inHelper = true
	return `{{ define "` + name + `" }}{{ $c := .c }}{{ $m := .m }}{{ $k := .k }}` + g.rest() + `{{ end }}`
}

func (g generator) rest() string {
	// Short templates leave most values to other files, and so put Files to the test.
	bodies := []string{`<body><body>`, `<body>`, `{{ <text> }}{{ toJson <map> }}`, `{{ if <test> }}{{ <change> }}{{ end }}`}
	return `{{ $d := dict }}{{ $s := "" }}{{ $l := list }}` + g.expand(bodies[g.IntN(len(bodies))], 2+g.IntN(5))
}

func (g generator) chart() files {
	return files{
		"Chart.yaml": manifest("top", "dependencies:\n- {name: sub, version: 1.0.0, condition: m.g}\n"),
		"templates/_h.tpl": g.helper("h0") + g.helper("h1") + `
			{{ define "leaf" }}{{ index .m .k }}{{ end }}
			{{ define "wrap" }}<{{ . }}>{{ end }}
			{{ define "rewrite" }}<{{ replace "KEY" (last .) (first .).Values.pattern }}>{{ end }}
			{{ define "key" }}{{ if . }}s{{ else }}t{{ end }}{{ end }}
			{{ define "setter" }}{{ $_ := set .map "t" .text }}{{ end }}
			{{ define "either" }}{{ if first . }}{{ index . 1 | toJson }}{{ else }}{{ last . | toJson }}{{ end }}{{ end }}`,
		"templates/a.yaml":            g.template(),
		"templates/b.yaml":            g.template(),
		"templates/c.yaml":            g.template(),
		"pattern.txt":                 g.expand(`{{ .Values.<m>.KEY }}`, 1),
		"file.txt":                    g.expand(`{{ .Values.<m>.<m>.<s> }}`, 1),
		"charts/sub/templates/s.yaml": g.template(),
	}
}

// values returns the values of one chart.
func (g generator) values() values.Map {
	v := g.tree(2)
	v["global"], v["key"] = g.tree(1), g.expand(`<s>`, 1)
	v["template"] = g.expand(`{{ .Values.<m>.<s> }}`, 1)
	v["pattern"], v["format"] = g.expand(`{{ .Values.<m>.KEY }}`, 1), g.expand(`{{ index .Values.<m> "%s" }}`, 1)
	v["encoded"] = base64.StdEncoding.EncodeToString([]byte(g.expand(`{{ .Values.<m>.<s> }}`, 1)))
	return v
}

func (g generator) tree(depth int) values.Map {
	v := values.Map{"s": fmt.Sprint(g.Uint32()), "t": fmt.Sprint(g.Uint32()), "f": g.IntN(2) == 0, "g": g.IntN(4) > 0}
	if depth > 0 {
		v["m"], v["n"], v["l"] = g.tree(depth-1), g.tree(depth-1), []any{g.tree(0), g.tree(0)}
	}
	return v
}
