package gotemplate

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// unknowable holds the functions that are never called, with the reason.
var unknowable = func() map[string]*values.Cause {
	causes := map[string]*values.Cause{}
	for cause, names := range map[*values.Cause]string{
		environment: "env expandenv requiredEnv",
		program:     "exec envExec",
		secretStore: "fetchSecretValue expandSecretRefs",
		notFollowed: "readDir readDirEntries slugify",
		changing: "getHostByName now ago date dateInZone date_in_zone htmlDate htmlDateInZone uuidv4 shuffle " +
			"randAlpha randAlphaNum randAscii randNumeric randBytes randInt bcrypt htpasswd encryptAES decryptAES derivePassword " +
			"genPrivateKey buildCustomCert genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey",
	} {
		for name := range wordSet(names) {
			causes[name] = cause
		}
	}
	return causes
}()

// returnFunction is the name of the function that hands a result from text/template to the evaluation.
const returnFunction = "returnToEvaluation"

var sprigFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	return functions
})

// define makes a function known to the templates that call it. Defining them all would take longer than most jobs.
func (e *evaluation) define(name string) {
	function, isDefined := toolFunctions[e.job.Tool][name]
	if !isDefined {
		function, isDefined = sprigFunctions()[name]
	}
	if isDefined {
		e.calls.Funcs(template.FuncMap{name: function})
	}
}

func (e *evaluation) keepResult(result any) string {
	e.returned = result
	return ""
}

var toolFunctions = map[Tool]template.FuncMap{
	Helmfile: {
		"toYaml": func(v any) (string, error) {
			var text strings.Builder
			encoder := yamlv3.NewEncoder(&text)
			encoder.SetIndent(2)
			err := errors.Join(encoder.Encode(v), encoder.Close())
			return text.String(), err
		},
		"fromYaml": func(text string) (v any, err error) {
			err = yamlv3.Unmarshal([]byte(text), &v)
			return v, err
		},
		"required": func(message string, v any) (any, error) {
			if v == nil || v == "" {
				return nil, errors.New(message)
			}
			return v, nil
		},
	},
	ArgoCD: {
		"toYaml": func(v any) (string, error) {
			text, err := yaml.Marshal(v)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml": func(text string) (v values.Map, err error) {
			err = yaml.Unmarshal([]byte(text), &v)
			return v, err
		},
		"fromYamlArray": func(text string) (v []any, err error) {
			err = yaml.Unmarshal([]byte(text), &v)
			return v, err
		},
		"normalize": Normalize,
	},
}

// Normalize makes a name valid in DNS, as Argo CD does.
func Normalize(name string) string {
	const longest = 253
	name = strings.Map(func(c rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-.", c) {
			return c
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// callOwn calls a function that needs the evaluation, or that keeps the origin of what it looks up. It reports whether name is one.
func (e *evaluation) callOwn(name string, args []argument) (result value, isOwn bool) {
	if len(args) == 0 {
		return value{}, false
	}
	// Each but index takes a string first.
	text, isText := args[0].data.(string)
	last, count := args[len(args)-1].value, len(args)
	switch {
	case name == "index" && args[0].cause() != nil:
		return dig(args[1:], value{}, args[0].value), true
	case !isText:
		return value{}, false
	case name == "dig" && count >= 3:
		return dig(args[:count-2], args[count-2].value, last), true
	case name == "tpl" && count == 2:
		tree, _ := e.parse(text)
		return e.include(tree, last), true
	case e.job.Tool != Helmfile:
		return value{}, false
	case name == "include" && count == 2:
		return e.include(e.definitions[text], last), true
	case name == "get" && count == 2:
		return get(text, unknownFor(missingKey), last), true
	case name == "get" && count == 3:
		return get(text, args[1].value, last), true
	case name == "getOrNil" && count == 2:
		return get(text, value{}, last), true
	case name == "setValueAtPath":
		last.forget(failedAction)
		return unknownFor(failedAction), true
	case name == "readFile", name == "isFile", name == "isDir":
		return e.file(name, text), true
	}
	return value{}, false
}

// get is helmfile's function, which takes a path such as "a.b".
func get(path string, fallback, v value) value {
	var keys []argument
	for key := range strings.SplitSeq(path, ".") {
		keys = append(keys, argument{value: value{data: key}})
	}
	if path == "" {
		return v
	}
	return dig(keys, fallback, v)
}

func dig(keys []argument, fallback, v value) value {
	for _, key := range keys {
		name, isText := key.data.(string)
		if !isText {
			return unknownFor(failedAction)
		}
		var found bool
		if v, found = lookUp(v, name); !found {
			return fallback
		}
	}
	return v
}

func (e *evaluation) file(function, path string) value {
	file, isGiven := e.job.Files[path]
	if !isGiven && !slices.Contains(e.wants, path) {
		e.wants = append(e.wants, path)
	}
	switch {
	case !isGiven:
		return unknownFor(unreadFile)
	case file.Cause != nil:
		return unknownFor(file.Cause)
	case function == "isFile":
		return value{data: file.IsFile}
	case function == "isDir":
		return value{data: file.IsDir}
	case !file.IsFile:
		return unknownFor(unreadFile)
	}
	return value{data: file.Text}
}
