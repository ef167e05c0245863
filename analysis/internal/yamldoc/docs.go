package yamldoc

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Docs is what the comments of a chart's values.yaml say.
type Docs struct {
	ByPath map[string]string // the documentation of each key, by [values.Path.String]
	// Commented holds the keys that exist only as commented-out defaults, with their values.
	Commented values.Map
}

// Docs reads the documentation in the first document: helm-docs and Bitnami annotations,
// and plain comments above or beside a key, without banners, @schema blocks and commented-out YAML.
func (f *File) Docs() Docs {
	d := docReader{Docs: Docs{ByPath: map[string]string{}, Commented: values.Map{}}}
	if len(f.parsed) == 0 {
		return d.Docs
	}
	d.parsedDoc = f.parsed[0]
	d.readExamples()
	for n := range d.root.All() {
		if _, isKey := n.Step.(string); !isKey {
			continue
		}
		doc := prose(n.KeyText, d.linesAbove(n))
		if doc == "" {
			doc = prose(n.KeyText, []string{withoutSchemaAnnotation(n.LineComment)})
		}
		if doc != "" {
			d.ByPath[n.Path().String()] = doc
		}
	}
	d.readNamedAnnotations()
	return d.Docs
}

// docReader collects the Docs of one document.
type docReader struct {
	Docs
	*parsedDoc
	code      map[int]bool    // the offsets of the comments that are commented-out YAML
	blocks    []*commentBlock // the block that each comment is in
	proseSeen bool            // in the block that is being read
}

// linesAbove returns the comment lines above a key, without commented-out YAML and what describes that.
func (d *docReader) linesAbove(n *values.Node) []string {
	var out []string
	start := n.KeyRange.Start
	comments := d.commentsAbove(start)
	for i, comment := range comments {
		words := commentWords(comment.Text)
		switch {
		case column(d.text, comment.Range.Start) > column(d.text, start)+1:
			out = nil // it trails the entry above
		case words == "" && len(comment.Text) > len("###"):
			out = nil // a row of "#" closes a banner
		case !d.code[comment.Range.Start]:
			out = append(out, words)
		case slices.ContainsFunc(out, helmDocs.MatchString):
			// What helm-docs' "--" marks is about the key, whatever examples follow.
		case describesOther(out, words, n.KeyText), d.describesKeyAlone(comments[i+1:]):
			out = nil
		}
	}
	return out
}

// describesOther reports whether lines are about the commented-out entry, rather than about key:
//
//	# The nodePort to ask for.
//	# nodePort: 30080
//	type: ClusterIP
func describesOther(lines []string, entry, key string) bool {
	other, _, isKey := strings.Cut(entry, ":")
	if !isKey || !isWord(other) {
		return false
	}
	return mentions(lines, other) && !mentions(lines, key)
}

// describesKeyAlone reports whether the comments after an example describe a key by themselves.
func (d *docReader) describesKeyAlone(comments []Comment) bool {
	if len(comments) == 0 || d.code[comments[0].Range.Start] {
		return false
	}
	return slices.ContainsFunc(comments, func(c Comment) bool {
		words := strings.TrimSpace(commentWords(c.Text))
		return words != "" && !strings.HasPrefix(words, "@") && !reference.MatchString(words)
	})
}

var (
	reference    = lazyregexp.New(`(?i)^(refs?|see|note|more info\w*)\b|^https?:`)
	banner       = lazyregexp.New(`^[-=#*~_+ ]{4,}$|^[-=#*~_]{3,}.*[-=#*~_]{3,}$`)
	exampleIntro = lazyregexp.New(`(?i)^(e\.?g\.?|(for )?examples?|such as|like):?$`)
	helmDocs     = lazyregexp.New(`^\s*(?:([\w.\-/"\[\]]+) +)?--(?:\s+|$)(?:\([\w/]+\)\s*)?(.*)`)
	bitnami      = lazyregexp.New(`^\s*@(?:param|extra) +(\S+) *(?:\[[^\]]*\] *)?(.*)`)
	annotation   = lazyregexp.New(`^(@\w+|valuesls:|yaml-language-server:|yamllint |renovate:|\+docs:|prettier-ignore)`)
)

// withoutSchemaAnnotation returns the comment beside a key without its @schema annotation.
func withoutSchemaAnnotation(comment string) string {
	words, _, _ := strings.Cut(comment, "@schema")
	return words
}

// prose returns the documentation in the comment lines above key.
func prose(key string, lines []string) string {
	var (
		out      []string
		inSchema bool
		marked   bool // helm-docs' "--" has been seen
	)
	for _, line := range lines {
		words := strings.TrimSpace(strings.TrimRight(line, "#"))
		match := helmDocs.FindStringSubmatch(line)
		switch {
		case words == "@schema":
			inSchema = !inSchema
		case inSchema:
		case banner.MatchString(strings.TrimSpace(line)), strings.HasPrefix(words, "@section") && !marked:
			out = nil
		case match != nil && (match[1] == "" || strings.HasSuffix(match[1], key)):
			out, marked = []string{match[2]}, true
		case strings.HasPrefix(words, "@default -- "):
			out = append(out, "", "Default: "+strings.TrimPrefix(words, "@default -- "))
		case annotation.MatchString(words), exampleIntro.MatchString(words):
		case words != "":
			out = append(out, words)
		case len(out) > 0 && out[len(out)-1] != "":
			out = append(out, "") // one blank line between paragraphs
		}
	}
	return strings.TrimSpace(strings.Join(out, "\n"))
}

// readNamedAnnotations reads the annotations that name their key, and so may stand anywhere:
//
//	## @param image.tag The version
//	# image.tag -- The version
func (d *docReader) readNamedAnnotations() {
	for i, comment := range d.comments {
		path, firstLine, ok := d.namedAnnotation(commentWords(comment.Text))
		if !ok {
			continue
		}
		lines := []string{firstLine}
		for k := i + 1; k < len(d.comments) && d.adjacent(k); k++ {
			next := commentWords(d.comments[k].Text)
			startsHelmDocs := helmDocs.MatchString(next) && !strings.HasPrefix(next, "@")
			if startsHelmDocs || bitnami.MatchString(next) {
				break
			}
			if !d.code[d.comments[k].Range.Start] {
				lines = append(lines, next)
			}
		}
		if doc := prose("", lines); doc != "" {
			d.ByPath[path.String()] = doc
		}
	}
}

// namedAnnotation reads a comment that starts with the path of a key.
func (d *docReader) namedAnnotation(words string) (path values.Path, text string, ok bool) {
	if match := bitnami.FindStringSubmatch(words); match != nil {
		return namedPath(match[1]), match[2], true
	}
	match := helmDocs.FindStringSubmatch(words)
	if match == nil || match[1] == "" {
		return nil, "", false
	}
	// Prose may have "--" after its first word too, so the key must exist.
	path = namedPath(match[1])
	return path, match[2], d.root.Find(path) != nil
}

// namedPath reads a path in which quotes keep the dots of a key.
func namedPath(name string) values.Path {
	pieces := strings.Split(name, `"`)
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = strings.ReplaceAll(pieces[i], ".", `\.`)
	}
	return values.ParsePath(strings.Join(pieces, ""))
}
