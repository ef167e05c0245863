package yamldoc

import (
	"fmt"
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"
)

func wantHelmsReading(t *testing.T, text string) {
	t.Helper()
	var want any
	wantErr := yaml.Unmarshal([]byte(text), &want)
	got, err := helmRead(text)
	if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("%q gives %#v, %v; Helm reads %#v, %v", text, got, err, want, wantErr)
	}
}

func TestReadingWithoutJSONEqualsHelms(t *testing.T) {
	for _, value := range []string{
		"9007199254740993", "-9223372036854775808", "18446744073709551615", "1e400", "1e21", "1e-7", "-0.0", ".inf", ".nan", "0x1F", "1_000",
		"2024-01-02", "!!timestamp 2024-01-02", "!!binary /w==", "!!binary aGk=", "{!!binary /w==: 1}", "{1: a}", "{1.5: a}", "{true: a}", "{~: a}",
		"{[a]: b}", `"\x00<\u2028>&\ud7ff"`, "[]", "{}", "[[], {}, ~]", "!!float 1", "!!set {a}", "*none",
	} {
		wantHelmsReading(t, "k: "+value)
	}
	for seed := range uint64(500) {
		a := newAuthor(seed, true)
		text := a.document()
		wantHelmsReading(t, text)
		wantHelmsReading(t, a.typo(text))
	}
}

func TestQuickValuesEqualHelms(t *testing.T) {
	a := newAuthor(1, false)
	for range 5000 {
		var word string
		for range 1 + a.IntN(4) {
			word += pick(a, "0", "1", "25", "-", "--", ".", "_", "e", "x", "b", "o", "m", "Mi", "s", "inf", "nan", "n", "T")
		}
		var want map[string]any
		err := yaml.Unmarshal([]byte("k: "+word), &want)
		if got, ok := quickValue(word); ok && (err != nil || got != want["k"]) {
			t.Fatalf("%s gives %#v; Helm reads %#v, %v", word, got, want["k"], err)
		}
	}
}
