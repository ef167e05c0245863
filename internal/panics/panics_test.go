package panics

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
)

func TestCatchShowsThePlaceButNoInput(t *testing.T) {
	input := []string{"(hunter2"}
	for cause, bug := range map[string]func(){
		"type string":              func() { regexp.MustCompile(input[0]) },
		"type *errors.errorString": func() { panic(errors.New(input[0])) },
		"index out of range":       func() { input[len(input[0])] = "" },
	} {
		message := Catch(func() error { bug(); return nil }).Error()
		if strings.Contains(message, "hunter2") || !strings.Contains(message, cause) || !strings.Contains(message, "panics_test.go") {
			t.Errorf("%s: got %s", cause, message)
		}
	}
}

func TestCatchPassesErrorsOn(t *testing.T) {
	if err := Catch(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
